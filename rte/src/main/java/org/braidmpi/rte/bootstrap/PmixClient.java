package org.braidmpi.rte.bootstrap;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.braidmpi.base.codec.FieldReader;
import org.braidmpi.base.codec.FieldWriter;
import org.braidmpi.base.error.Unavailable;
import org.braidmpi.base.ffi.Arena;
import org.braidmpi.base.ffi.Callback;
import org.braidmpi.base.ffi.Functions;
import org.braidmpi.base.ffi.Libc;
import org.braidmpi.base.ffi.NativeLibrary;
import org.braidmpi.base.ffi.NativeMemory;
import org.braidmpi.base.settings.Settings;
import org.jspecify.annotations.Nullable;

/** The calls of PMIx that Slurm, Open MPI and PALS all serve. Every value is signed with the {@link UserKey}. */
final class PmixClient implements LauncherStore {
    // The structs, on 64-bit Linux.
    private static final int PROC_BYTES = 260;
    private static final int PROC_RANK = 256;
    private static final int VALUE_BYTES = 32;
    private static final int VALUE_DATA = 8;
    private static final int VALUE_LENGTH = 16;
    private static final int INFO_BYTES = 552;
    private static final int INFO_VALUE = 520;

    private static final int TYPE_BOOL = 1;
    private static final int TYPE_INT = 6;
    private static final int TYPE_UINT32 = 14;
    private static final int TYPE_BYTES = 27;
    private static final int SCOPE_GLOBAL = 3;
    private static final int WHOLE_JOB = 0xFFFFFFFE;

    /** The second is that of version 3. */
    private static final List<Integer> CONNECTION_LOST = List.of(-61, -101);

    private static final int HANDLER_ARGUMENTS = 9;

    private final Functions library;
    private final Secret userKey;
    private final String namespace;
    private final int rank;
    private final int size;
    private volatile @Nullable Consumer<String> onLost;
    private volatile boolean finished;

    private PmixClient(Functions library, Secret userKey) throws IOException {
        this.library = library;
        this.userKey = userKey;
        try (Arena arena = new Arena()) {
            long self = arena.allocate(PROC_BYTES);
            // With no server it fills in a job of one rank, and only the result tells.
            succeed("PMIx_Init", self, 0, 0);
            namespace = NativeMemory.getText(self);
            rank = NativeMemory.getInt(self + PROC_RANK);
        }
        size = number(WHOLE_JOB, "pmix.job.size");
        JobLayout.checkPlace(rank, size);
        call("PMIx_Register_event_handler", 0, 0, 0, 0, Callback.of(HANDLER_ARGUMENTS, this::onEvent), 0);
    }

    static PmixClient connect(Map<String, String> environment, Settings settings) throws IOException {
        try {
            NativeLibrary library = PmixLibrary.load(environment, settings);
            library.require(List.of(
                    "PMIx_Init",
                    "PMIx_Put",
                    "PMIx_Commit",
                    "PMIx_Fence",
                    "PMIx_Get",
                    "PMIx_Abort",
                    "PMIx_Finalize",
                    "PMIx_Register_event_handler",
                    "PMIx_Error_string"));
            return new PmixClient(library, UserKey.find(environment));
        } catch (Unavailable e) {
            throw new IOException(e.reason(), e);
        }
    }

    /** On the library's thread, which must make no call of PMIx. A rank would outlive a killed launcher. */
    private void onEvent(long[] arguments) {
        if (CONNECTION_LOST.contains((int) arguments[1])) {
            daemon(() -> lose("the connection to its PMIx server has closed"));
        }
        long done = arguments[7];
        if (done != 0) {
            library.call(done, 0, 0, 0, 0, 0, arguments[8]);
        }
    }

    private void lose(String reason) {
        Consumer<String> listener = onLost;
        if (listener != null && !finished) {
            listener.accept(reason);
        }
    }

    @Override
    public String protocol() {
        return "PMIx";
    }

    @Override
    public int rank() {
        return rank;
    }

    @Override
    public int size() {
        return size;
    }

    @Override
    public int appNumber() {
        return Math.max(0, number(rank, "pmix.appnum"));
    }

    @Override
    public int universeSize() {
        return Math.max(size, number(WHOLE_JOB, "pmix.univ.size"));
    }

    /** Servers differ in what they say of hosts. */
    @Override
    public int @Nullable [] hostNumbers() {
        return null;
    }

    @Override
    public byte[] secretFrom(byte[] published) {
        return userKey.derive(published).bytes();
    }

    /** Slurm gives one up after five minutes. */
    @Override
    public boolean barrierExpires() {
        return true;
    }

    @Override
    public void onLost(Consumer<String> listener) {
        onLost = listener;
    }

    @Override
    public void put(String key, byte[] value) throws IOException {
        byte[] signed = new FieldWriter()
                .bytes(value)
                .bytes(userKey.sign('X', statement(rank, key, value)))
                .toBytes();
        try (Arena arena = new Arena()) {
            long holder = arena.allocate(VALUE_BYTES);
            NativeMemory.putShort(holder, TYPE_BYTES);
            NativeMemory.putLong(holder + VALUE_DATA, arena.copyOf(signed));
            NativeMemory.putLong(holder + VALUE_LENGTH, signed.length);
            succeed("PMIx_Put", SCOPE_GLOBAL, arena.copyOf(key), holder);
            succeed("PMIx_Commit");
        }
    }

    private byte[] statement(int ofRank, String key, byte[] value) {
        return new FieldWriter()
                .text(namespace)
                .integer(ofRank)
                .text(key)
                .bytes(value)
                .toBytes();
    }

    @Override
    public byte[] get(int ofRank, String key) throws IOException {
        byte[] signed = {};
        try (Arena arena = new Arena()) {
            long result = arena.words(0);
            int status = call("PMIx_Get", process(arena, ofRank), arena.copyOf(key), 0, 0, result);
            if (status != 0) {
                throw new IOException("rank " + ofRank + " has put no " + key + " (" + inWords(status)
                        + "); is every rank a Braid program?");
            }
            long holder = NativeMemory.getLong(result);
            if (NativeMemory.getShort(holder) == TYPE_BYTES) {
                long bytes = NativeMemory.getLong(holder + VALUE_DATA);
                signed = NativeMemory.getBytes(bytes, (int) NativeMemory.getLong(holder + VALUE_LENGTH));
                Libc.INSTANCE.free(bytes);
            }
            Libc.INSTANCE.free(holder);
            FieldReader in = new FieldReader(signed);
            byte[] value = in.bytes();
            if (userKey.verifies('X', statement(ofRank, key, value), in.bytes())) {
                return value;
            }
        } catch (IllegalArgumentException e) {
            // It is refused like any other that has no signature.
        }
        throw new IOException("rank " + ofRank + " does not have this rank's key. If the hosts do not share the home"
                + " folder, copy ~/.braid/key to each, or " + UserKey.ADVICE);
    }

    /** -1 if the launcher has none. */
    private int number(int ofRank, String key) {
        try (Arena arena = new Arena()) {
            long result = arena.words(0);
            if (call("PMIx_Get", process(arena, ofRank), arena.copyOf(key), flag(arena, "pmix.optional"), 1, result)
                    != 0) {
                return -1;
            }
            long holder = NativeMemory.getLong(result);
            int type = NativeMemory.getShort(holder);
            int number = type == TYPE_INT || type == TYPE_UINT32 ? NativeMemory.getInt(holder + VALUE_DATA) : -1;
            Libc.INSTANCE.free(holder);
            return number;
        }
    }

    @Override
    public void enterBarrier(Runnable released) {
        daemon(() -> {
            try (Arena arena = new Arena()) {
                succeed("PMIx_Fence", 0, 0, flag(arena, "pmix.collect"), 1);
                released.run();
            } catch (IOException e) {
                lose(e.getMessage() + ", as it does when another rank has died");
            }
        });
    }

    /** On a thread of its own, since it waits for a server that may be gone. */
    @Override
    public void abort(int code) {
        finished = true;
        daemon(() -> {
            try (Arena arena = new Arena()) {
                call("PMIx_Abort", code, arena.copyOf("Braid has ended the job"), 0, 0);
            }
        });
    }

    @Override
    public void finish() throws IOException {
        if (!finished) {
            finished = true;
            succeed("PMIx_Finalize", 0, 0);
        }
    }

    private static void daemon(Runnable task) {
        Thread thread = new Thread(task, "braid-pmix");
        thread.setDaemon(true);
        thread.start();
    }

    private long process(Arena arena, int ofRank) {
        long process = arena.allocate(PROC_BYTES);
        NativeMemory.putBytes(process, namespace.getBytes(StandardCharsets.UTF_8));
        NativeMemory.putInt(process + PROC_RANK, ofRank);
        return process;
    }

    private static long flag(Arena arena, String name) {
        long info = arena.allocate(INFO_BYTES);
        NativeMemory.putBytes(info, name.getBytes(StandardCharsets.UTF_8));
        NativeMemory.putShort(info + INFO_VALUE, TYPE_BOOL);
        NativeMemory.putBytes(info + INFO_VALUE + VALUE_DATA, new byte[] {1});
        return info;
    }

    private int call(String function, long... arguments) {
        return (int) library.call(library.find(function), arguments);
    }

    private void succeed(String function, long... arguments) throws IOException {
        int status = call(function, arguments);
        if (status != 0) {
            throw new IOException(function + " failed with " + inWords(status));
        }
    }

    private String inWords(int status) {
        return NativeMemory.getText(library.call(library.find("PMIx_Error_string"), status)) + ", status " + status;
    }
}
