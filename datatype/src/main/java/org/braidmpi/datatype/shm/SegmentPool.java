package org.braidmpi.datatype.shm;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.braidmpi.base.error.Unavailable;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.datatype.memory.Region;
import org.jspecify.annotations.Nullable;

/**
 * All the shared memory that one rank makes or maps, under one budget for bytes and one for mappings. Whoever is
 * refused does the job another way, more slowly. Any thread may use it.
 *
 * <p>Java cannot unmap memory, and the program may keep a view of it. So a segment that the program has seen is never
 * used again: when it is given back, its file is emptied, which frees the memory in every process, and removed. Only
 * those that Braid keeps to itself serve again.
 */
public final class SegmentPool implements AutoCloseable {
    public static final int LARGEST_BYTES = Integer.MAX_VALUE & -4096;

    private static final int PAGE_BYTES = 4096;
    private static final int MOST_IDLE = 64;
    private static final int ZERO_BYTES = 16 << 10;

    /** How many of one neighbour's segments stay mapped for the next transfer. */
    private static final int CACHED_MAPPINGS = 128;

    private static final int LOOKS_A_MAPPING = 4;

    private final SegmentFolder folder;
    private final Mappings mappings;
    private final Settings settings;
    private final SharedHeap heap = new SharedHeap(this);
    private final List<Segment> idle = new ArrayList<>();
    private final List<Loan> loans = new ArrayList<>();
    private final Map<String, Neighbour> neighbours = new HashMap<>();
    private final long[] room = new long[Use.values().length];
    private long budget;
    private long idleBytes;

    /** What a segment is for. */
    public enum Use {
        /** A large buffer of the program's. */
        BUFFER,
        /** The memory of a window. */
        WINDOW,
        /** The memory of a window that cannot do without, and so may exceed the budget for bytes. */
        SHARED_WINDOW,
        /** A window's locks. */
        LOCKS,
        /** The collectives of a communicator. */
        COLLECTIVES
    }

    private record Loan(Segment segment, Use use, BooleanSupplier isOver) {}

    public SegmentPool(Settings settings, int rank) {
        this.settings = settings;
        folder = new SegmentFolder(settings, rank);
        mappings = new Mappings(settings.get(SharedMemorySettings.MAPPINGS));
    }

    public SegmentFolder folder() {
        return folder;
    }

    public SharedHeap heap() {
        return heap;
    }

    /** Sets the budget, which is 0 until a transport has found neighbours. They share the free space. */
    public synchronized void open(int ranksOnHost) {
        budget = Math.min(settings.get(SharedMemorySettings.BYTES), folder.usableBytes() / 2 / ranksOnHost);
        Arrays.fill(room, budget);
        room[Use.BUFFER.ordinal()] = Math.min(budget, settings.get(SharedMemorySettings.BUFFER_BYTES));
        room[Use.COLLECTIVES.ordinal()] = Math.min(budget / 2, settings.get(SharedMemorySettings.COLLECTIVE_BYTES));
    }

    /** The most that {@link #take} could give now. */
    public synchronized long room(Use use) {
        for (int i = loans.size() - 1; i >= 0; i--) {
            if (loans.get(i).isOver().getAsBoolean()) {
                Loan loan = loans.remove(i);
                give(loan.segment(), loan.use());
            }
        }
        return Math.min(budget + idleBytes, room[use.ordinal()]);
    }

    /** A segment of at least {@code bytes}, whose first {@code zeroBytes} are zero. */
    public synchronized Segment take(Use use, int bytes, int zeroBytes) throws Unavailable {
        int size = (bytes + PAGE_BYTES - 1) & -PAGE_BYTES;
        if (size > room(use) && use != Use.SHARED_WINDOW) {
            throw new Unavailable("this rank's shared memory has no room for " + size + " bytes");
        }
        Segment segment = isReusable(use) ? takeIdle(size, zeroBytes) : null;
        if (segment == null) {
            while (!idle.isEmpty() && (size > budget || (isReusable(use) && size + idleBytes > room[use.ordinal()]))) {
                dropOldestIdle();
            }
            requireMapping(use == Use.SHARED_WINDOW);
            segment = create(size);
            budget -= size;
        }
        room[use.ordinal()] -= size;
        return segment;
    }

    /** A segment outside the budgets, for a transport. Its maker {@linkplain SegmentFolder#unlink unlinks} it. */
    public Segment create(int bytes) throws Unavailable {
        return folder.create(bytes, mappings);
    }

    /** No rank's library touches the segment any more. */
    public void give(Segment segment, Use use) {
        boolean keeps = isReusable(use) && folder.exists(segment.name());
        if (!keeps) {
            // Without the lock, which sends need.
            folder.remove(segment);
        }
        synchronized (this) {
            room[use.ordinal()] += segment.size();
            if (!keeps) {
                budget += segment.size();
                return;
            }
            idle.add(segment);
            idleBytes += segment.size();
            while (idleBytes > settings.get(SharedMemorySettings.IDLE_BYTES) || idle.size() > MOST_IDLE) {
                dropOldestIdle();
            }
        }
    }

    /** As {@link #give}, once the condition holds. It is asked when room is needed, on any thread. */
    public synchronized void giveWhen(Segment segment, Use use, BooleanSupplier isOver) {
        loans.add(new Loan(segment, use, isOver));
    }

    private static boolean isReusable(Use use) {
        return use == Use.LOCKS || use == Use.COLLECTIVES;
    }

    private @Nullable Segment takeIdle(int size, int zeroBytes) {
        for (int i = idle.size() - 1; i >= 0; i--) {
            if (idle.get(i).size() == size) {
                Segment segment = idle.remove(i);
                idleBytes -= size;
                byte[] zeros = new byte[Math.min(zeroBytes, ZERO_BYTES)];
                for (int at = 0; at < zeroBytes; at += zeros.length) {
                    segment.region().bytes().put(at, zeros, 0, Math.min(zeros.length, zeroBytes - at));
                }
                return segment;
            }
        }
        return null;
    }

    private void dropOldestIdle() {
        Segment oldest = idle.remove(0);
        idleBytes -= oldest.size();
        budget += oldest.size();
        folder.remove(oldest);
    }

    private void requireMapping(boolean urgent) throws Unavailable {
        if (mappings.hasRoom()) {
            return;
        }
        for (Neighbour neighbour : neighbours.values()) {
            Arrays.fill(neighbour.cached, null);
        }
        if (!mappings.makeRoom(urgent)) {
            throw new Unavailable("this process has mapped as many shared segments as "
                    + SharedMemorySettings.MAPPINGS.name() + " allows; free some windows");
        }
    }

    /** A further mapping of a segment of this rank. */
    ByteBuffer mapAgain(Segment segment) throws Unavailable {
        return folder.map(segment.name(), mappings);
    }

    /** Maps a segment that a rank of this host has made. If {@code urgent}, the caller cannot do without. */
    public Region attach(String name, boolean urgent) throws Unavailable {
        try {
            return neighbour(name).segment(Long.parseLong(name.substring(name.lastIndexOf('-') + 1)), urgent);
        } catch (NumberFormatException e) {
            throw new Unavailable("\"" + name + "\" is not the name of a shared segment", e);
        }
    }

    /** The rank that made the named segment. */
    public synchronized Neighbour neighbour(String segmentName) {
        String first = Segment.sibling(segmentName, 0);
        Neighbour known = neighbours.get(first);
        if (known == null) {
            known = new Neighbour(first);
            neighbours.put(first, known);
        }
        return known;
    }

    /** The segments of one rank of this host, by their numbers, which it never gives out twice. */
    public final class Neighbour {
        private final String firstName;
        private final @Nullable Segment[] cached = new Segment[CACHED_MAPPINGS];

        private int nextLook;

        private Neighbour(String firstName) {
            this.firstName = firstName;
        }

        public Region segment(long number, boolean urgent) throws Unavailable {
            synchronized (SegmentPool.this) {
                int slot = (int) number & (CACHED_MAPPINGS - 1);
                Segment segment = cached[slot];
                if (segment == null || segment.number() != number) {
                    forgetSomeRemoved();
                    requireMapping(urgent);
                    String name = Segment.sibling(firstName, number);
                    segment = new Segment(name, number, new Region(folder.map(name, mappings)));
                    cached[slot] = segment;
                }
                return segment.region();
            }
        }

        /** Looks at a few in turn, so that the mappings of segments that their maker has removed do not pile up. */
        private void forgetSomeRemoved() {
            for (int looks = 0, passed = 0; looks < LOOKS_A_MAPPING && passed < CACHED_MAPPINGS; passed++) {
                nextLook = (nextLook + 1) % CACHED_MAPPINGS;
                Segment old = cached[nextLook];
                looks += old == null ? 0 : 1;
                cached[nextLook] = old != null && folder.exists(old.name()) ? old : null;
            }
        }
    }

    /** Removes this rank's files, and makes no more. Memory that is in use stays valid. */
    @Override
    public void close() {
        heap.close();
        folder.close();
    }
}
