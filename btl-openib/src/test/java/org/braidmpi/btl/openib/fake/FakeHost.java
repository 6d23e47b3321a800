package org.braidmpi.btl.openib.fake;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.net.InetAddress;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.braidmpi.base.ffi.NativeFailure;
import org.braidmpi.btl.openib.verbs.EventType;
import org.braidmpi.btl.openib.verbs.Ibv;
import org.braidmpi.btl.openib.verbs.Layout;
import org.braidmpi.btl.openib.verbs.Verbs;

/** The library as one pretend host has it: its handles, its events, and the faults that a test asks for. */
public final class FakeHost implements Verbs {
    /** These return -1 and set errno. Others that return an int return the error itself. */
    private static final Set<String> SET_ERRNO =
            Set.of("queryGid", "queryPkey", "getAsyncEvent", "getCqEvent", "closeDevice");

    private static final int HANDLE_SHIFT = 12;

    /** In bytes. */
    public volatile long lockedMemoryLimit = Long.MAX_VALUE;

    public volatile boolean losesFlushes;

    final List<Card> cards;
    final Map<Integer, Handle.MemoryRegion> regions = new HashMap<>();
    final Map<Long, Handle> handles = new LinkedHashMap<>();
    final Map<Long, Long> words = new HashMap<>();
    final ThreadLocal<Integer> errno = ThreadLocal.withInitial(() -> 0);

    private final Fabric fabric;
    private final int index;
    private final Ibv ibv;
    private final Map<String, Integer> calls = new HashMap<>();
    private final Map<String, int[]> faults = new HashMap<>();
    private int injections;
    private int waiters;

    FakeHost(Fabric fabric, int index, List<Card> cards) {
        this.fabric = fabric;
        this.index = index;
        this.cards = cards;
        FakeIbv plain = new FakeIbv(fabric, this);
        ibv = (Ibv) Proxy.newProxyInstance(
                Ibv.class.getClassLoader(),
                new Class<?>[] {Ibv.class},
                (proxy, method, arguments) -> call(plain, method, arguments));
    }

    /** After {@code successes} more calls, the verb fails for ever with this status, as a driver would return it. */
    public void fail(String verb, int successes, int status) {
        synchronized (fabric) {
            faults.put(verb, new int[] {calls(verb) + successes, status});
        }
    }

    public int calls(String verb) {
        synchronized (fabric) {
            return calls.getOrDefault(verb, 0);
        }
    }

    /** How many calls have failed because a test asked for it. */
    public int injections() {
        synchronized (fabric) {
            return injections;
        }
    }

    public long lockedBytes() {
        synchronized (fabric) {
            return regions.values().stream().mapToLong(region -> region.length).sum()
                    + handles.values().stream()
                            .mapToLong(handle -> handle.pinnedBytes)
                            .sum();
        }
    }

    /** The rights of each registration, with its flags. */
    public List<Integer> accessFlags() {
        synchronized (fabric) {
            return regions.values().stream().map(region -> region.access).toList();
        }
    }

    /** The attributes with which the first queue pair went to RTS. */
    public ByteBuffer sending() {
        synchronized (fabric) {
            return all(FakeQp.class).findFirst().orElseThrow().sending();
        }
    }

    public final AtomicInteger reads = new AtomicInteger();

    /** The cards that have made a read or a write. */
    public final Set<String> cardsWithRdma = ConcurrentHashMap.newKeySet();

    public int cqCapacity() {
        synchronized (fabric) {
            return all(FakeCq.class).findFirst().orElseThrow().capacity();
        }
    }

    /** The attributes with which the first queue pair went to RTR. */
    public ByteBuffer route() {
        synchronized (fabric) {
            return all(FakeQp.class).findFirst().orElseThrow().route();
        }
    }

    /** Raises an event, by its number, about the first object of the kind that it names. */
    public void raise(int number, int port) {
        synchronized (fabric) {
            EventType type = EventType.of(number);
            Handle subject = type == null || type.namesPort()
                    ? null
                    : type == EventType.CQ_ERR
                            ? all(FakeCq.class).findFirst().orElseThrow()
                            : all(FakeQp.class).findFirst().orElseThrow();
            all(Handle.Context.class).findFirst().orElseThrow().raise(new Handle.Event(number, subject, port));
        }
    }

    <T> Stream<T> all(Class<T> kind) {
        return handles.values().stream().filter(kind::isInstance).map(kind::cast);
    }

    List<String> held() {
        List<String> held = new ArrayList<>(Collections.nCopies(waiters, "waiter"));
        handles.values().forEach(handle -> held.add(handle.kind));
        return held;
    }

    private Object call(FakeIbv plain, Method method, Object[] arguments) throws Throwable {
        synchronized (fabric) {
            int status = injected(method.getName());
            if (status == 0) {
                try {
                    return method.invoke(plain, arguments);
                } catch (InvocationTargetException e) {
                    throw e.getCause();
                }
            }
            // What is left in errno after a verb that returns its error means nothing.
            boolean setsErrno = method.getReturnType() == long.class || SET_ERRNO.contains(method.getName());
            errno.set(!setsErrno ? NativeFailure.EPERM : status == -1 ? 0 : status);
            return method.getReturnType() == long.class ? (Object) 0L : (Object) (setsErrno ? -1 : status);
        }
    }

    /** Counts a call, and returns the status with which it must fail, or 0. */
    int injected(String verb) {
        int count = calls.merge(verb, 1, Integer::sum);
        int[] fault = faults.get(verb);
        if (fault == null || count <= fault[0]) {
            return 0;
        }
        injections++;
        return fault[1];
    }

    long add(Handle handle) {
        handle.address = (long) fabric.nextNumber() << HANDLE_SHIFT;
        handles.put(handle.address, handle);
        return handle.address;
    }

    /** The real library would crash here. */
    <T extends Handle> T get(long address, Class<T> kind) {
        Handle handle = handles.get(address);
        if (!fabric.require(kind.isInstance(handle), "a NULL or destroyed handle was used")) {
            throw new AssertionError("no " + kind.getSimpleName() + " at 0x" + Long.toHexString(address));
        }
        return kind.cast(handle);
    }

    short lid(Card card, int port) {
        return (short) (1 + 16 * index + 4 * cards.indexOf(card) + port);
    }

    byte[] gid(Card card, int port, int entry) {
        ByteBuffer gid = ByteBuffer.allocate(16);
        int unique = lid(card, port);
        if (!card.ethernet) {
            return gid.putLong(card.subnet).putLong(entry == 0 ? unique : 0).array();
        }
        String kind = entry < card.gids.size() ? card.gids.get(entry) : "";
        if (kind.contains("ipv4")) {
            int subnet = kind.endsWith("ipv4") ? 0 : kind.charAt(kind.length() - 1) - '0';
            gid.putInt(8, 0xffff).putInt(12, 0xc000_0200 + (subnet << 16) + unique);
        } else if (!kind.isEmpty()) {
            gid.putInt(0, kind.endsWith("link") ? 0xfe80_0000 : 0x2001_0db8).putInt(12, unique);
        }
        return gid.array();
    }

    @Override
    public Ibv ibv() {
        return ibv;
    }

    @Override
    public DataPath dataPath(long context) {
        return new FakeDataPath(fabric, this);
    }

    @Override
    public Waiter waiter(int asyncFd, int channelFd) throws NativeFailure {
        synchronized (fabric) {
            int status = injected("waiter");
            if (status != 0) {
                throw NativeFailure.ofStatus("eventfd(0, EFD_CLOEXEC)", status);
            }
            waiters++;
            return new FakeWaiter(
                    get((long) asyncFd << HANDLE_SHIFT, Handle.Source.class),
                    get((long) channelFd << HANDLE_SHIFT, Handle.Source.class));
        }
    }

    @Override
    public int errno() {
        return errno.get();
    }

    @Override
    public int readInt(long address) {
        synchronized (fabric) {
            if (words.containsKey(address)) {
                return words.get(address).intValue();
            }
            int offset = (int) (address & ((1 << HANDLE_SHIFT) - 1));
            Handle handle = get(address - offset, Handle.class);
            int fd = handle instanceof Handle.Context ? Layout.Context.ASYNC_FD : Layout.CompChannel.FD;
            return handle instanceof Handle.Source && offset == fd
                    ? (int) (address >> HANDLE_SHIFT)
                    : handle.fields.get(offset);
        }
    }

    @Override
    public long readLong(long address) {
        synchronized (fabric) {
            return words.get(address);
        }
    }

    @Override
    public long addressOf(Buffer buffer) {
        synchronized (fabric) {
            return fabric.memory.addressOf(buffer);
        }
    }

    @Override
    public boolean isRoceV2(String device, int port, int gidIndex) {
        return cards.stream()
                .anyMatch(card ->
                        card.name.equals(device) && card.gids.get(gidIndex).startsWith("v2"));
    }

    @Override
    public int prefixLength(InetAddress address) {
        return address.getAddress().length == 4 ? 16 : 64;
    }

    @Override
    public int trafficClass(String device, int port) {
        return named(device).trafficClass;
    }

    @Override
    public boolean hasAmpleLockedMemory() {
        return lockedMemoryLimit >= 1 << 30;
    }

    @Override
    public boolean isNear(String device) {
        return named(device).near;
    }

    private Card named(String device) {
        return cards.stream()
                .filter(card -> card.name.equals(device))
                .findFirst()
                .orElseThrow();
    }

    @Override
    public boolean survivesFork() {
        return true;
    }

    private final class FakeWaiter implements Waiter {
        private final Handle.Source context;
        private final Handle.Source channel;
        private final Semaphore bell = new Semaphore(1);
        private boolean cancelled;
        private Thread thread;

        FakeWaiter(Handle.Source context, Handle.Source channel) {
            this.context = context;
            this.channel = channel;
            for (Handle.Source source : List.of(context, channel)) {
                source.bell = bell::release;
                source.watched = true;
            }
        }

        @Override
        public int await() {
            bell.acquireUninterruptibly();
            synchronized (fabric) {
                thread = Thread.currentThread();
                int ready = (context.events.isEmpty() ? 0 : ASYNC_EVENT) | (channel.events.isEmpty() ? 0 : CQ_EVENT);
                bell.drainPermits();
                if (ready != 0 || cancelled) {
                    bell.release();
                }
                return ready;
            }
        }

        @Override
        public void cancel() {
            synchronized (fabric) {
                boolean inUse = all(Handle.class)
                        .anyMatch(handle -> !(handle instanceof Handle.Source)
                                && !handle.parents.isEmpty()
                                && handle.context() == context);
                fabric.require(!inUse || injections > 0, "the async thread stopped before all was destroyed");
                cancelled = true;
                context.watched = false;
                channel.watched = false;
                bell.release();
            }
        }

        @Override
        public void close() {
            synchronized (fabric) {
                fabric.require(thread == null || !thread.isAlive(), "the async thread was not joined");
                waiters--;
            }
        }
    }
}
