package org.braidmpi.rte.bootstrap;

import java.io.IOException;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The commands of PMI-1.1, as Hydra, Slurm and Flux serve them. Values may hold any bytes and have any length. */
final class PmiClient implements LauncherStore {
    /** Slurm's limit is on the whole line, so the value length that it advertises does not fit. */
    private static final int LONGEST_PIECE = 512;

    private static final int MOST_PIECES = 4096;

    /** Slurm would take a command that follows {@code barrier_in} too closely for a part of it. */
    private static final long BARRIER_GAP_MS = 250;

    private final PmiChannel channel;
    private final int replySeconds;
    private final BlockingQueue<Map<String, String>> replies = new LinkedBlockingQueue<>();
    private final int rank;
    private final int size;
    private String space = "";
    private int pieceLength = LONGEST_PIECE;
    private long barrierEntered;
    private volatile @Nullable Runnable inBarrier;
    private volatile @Nullable Consumer<String> onLost;
    private volatile boolean finished;
    private boolean trustsMapping = true;

    private PmiClient(PmiChannel channel, int rank, int size, int replySeconds) {
        JobLayout.checkPlace(rank, size);
        this.channel = channel;
        this.rank = rank;
        this.size = size;
        this.replySeconds = replySeconds;
    }

    static PmiClient connect(Map<String, String> environment, int replySeconds) throws IOException {
        PmiClient client = reach(environment, replySeconds);
        // Slurm's mapping is wrong for this distribution.
        client.trustsMapping =
                !environment.getOrDefault("SLURM_DISTRIBUTION", "").startsWith("arbitrary");
        return client;
    }

    private static PmiClient reach(Map<String, String> environment, int replySeconds) throws IOException {
        if (environment.containsKey("PMI_FD")) {
            PmiChannel channel = PmiChannel.ofDescriptor(number(environment, "PMI_FD"));
            return open(channel, number(environment, "PMI_RANK"), number(environment, "PMI_SIZE"), replySeconds);
        }
        PmiChannel channel = PmiChannel.ofAddress(environment.getOrDefault("PMI_PORT", ""));
        channel.write("cmd=initack pmiid=" + number(environment, "PMI_ID"));
        // The acknowledgement is followed by a line each for the size, the rank and a debug level.
        Map<String, String> told = new HashMap<>();
        for (int line = 0; line < 4; line++) {
            told.putAll(channel.read());
        }
        return open(channel, number(told, "rank"), number(told, "size"), replySeconds);
    }

    static PmiClient open(PmiChannel channel, int rank, int size, int replySeconds) throws IOException {
        PmiClient client = new PmiClient(channel, rank, size, replySeconds);
        client.new Reader().start();
        client.greet();
        return client;
    }

    private synchronized void greet() throws IOException {
        succeed("cmd=init pmi_version=1 pmi_subversion=1", "response_to_init");
        pieceLength = Math.max(1, Math.min(LONGEST_PIECE, number(succeed("cmd=get_maxes", "maxes"), "vallen_max") - 8));
        space = succeed("cmd=get_my_kvsname", "my_kvsname").getOrDefault("kvsname", "");
    }

    @Override
    public String protocol() {
        return "PMI";
    }

    @Override
    public int @Nullable [] hostNumbers() throws IOException {
        return trustsMapping ? ProcessMapping.parse(getText("PMI_process_mapping"), size) : null;
    }

    /** Only the job's own processes can ask this launcher. */
    @Override
    public byte[] secretFrom(byte[] published) {
        return published;
    }

    @Override
    public boolean barrierExpires() {
        return false;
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
    public int appNumber() throws IOException {
        return Math.max(0, number(succeed("cmd=get_appnum", "appnum"), "appnum"));
    }

    @Override
    public int universeSize() throws IOException {
        return Math.max(size, number(succeed("cmd=get_universe_size", "universe_size"), "size"));
    }

    @Override
    public void onLost(Consumer<String> listener) {
        onLost = listener;
    }

    /** Each piece but the last starts with "+", which also keeps a value from being empty. */
    @Override
    public synchronized void put(String name, byte[] value) throws IOException {
        String key = name + "-" + rank;
        String text = Base64.getUrlEncoder().withoutPadding().encodeToString(value);
        for (int piece = 0, start = 0; piece == 0 || start < text.length(); piece++, start += pieceLength) {
            int end = Math.min(text.length(), start + pieceLength);
            String marked = (end < text.length() ? "+" : ".") + text.substring(start, end);
            succeed("cmd=put kvsname=" + space + " key=" + key + "-" + piece + " value=" + marked, "put_result");
        }
    }

    @Override
    public byte[] get(int ofRank, String name) throws IOException {
        String key = name + "-" + ofRank;
        StringBuilder text = new StringBuilder();
        for (int piece = 0; piece < MOST_PIECES; piece++) {
            String marked = getText(key + "-" + piece);
            if (marked.isEmpty()) {
                break;
            }
            text.append(marked, 1, marked.length());
            if (marked.charAt(0) != '+') {
                try {
                    return Base64.getUrlDecoder().decode(text.toString());
                } catch (IllegalArgumentException e) {
                    break;
                }
            }
        }
        throw new IOException("its value for " + key + " is missing or damaged; is every rank a Braid program?");
    }

    /** Empty if there is no such key. */
    private String getText(String key) throws IOException {
        Map<String, String> reply = ask("cmd=get kvsname=" + space + " key=" + key, "get_result");
        return failed(reply) ? "" : reply.getOrDefault("value", "");
    }

    @Override
    public synchronized void enterBarrier(Runnable released) throws IOException {
        inBarrier = released;
        barrierEntered = System.nanoTime();
        channel.write("cmd=barrier_in");
    }

    /** It takes no lock, which a thread that waits for a reply may hold. */
    @Override
    public void abort(int code) throws IOException {
        finished = true;
        channel.write("cmd=abort exitcode=" + code);
    }

    @Override
    public void finish() throws IOException {
        if (!finished) {
            finished = true;
            ask("cmd=finalize", "finalize_ack");
        }
    }

    private Map<String, String> succeed(String command, String replyName) throws IOException {
        Map<String, String> reply = ask(command, replyName);
        if (failed(reply)) {
            throw new IOException("it answered " + reply);
        }
        return reply;
    }

    private synchronized Map<String, String> ask(String command, String replyName) throws IOException {
        if (inBarrier != null) {
            ProcessBootstrap.pause(BARRIER_GAP_MS - (System.nanoTime() - barrierEntered) / 1_000_000);
        }
        channel.write(command);
        Map<String, String> reply = take(replies, replySeconds);
        if (reply == null || !replyName.equals(reply.get("cmd"))) {
            throw new IOException("it answered \"" + command.split(" ")[0] + "\" with "
                    + (reply == null ? "silence for " + replySeconds + " s" : reply));
        }
        return reply;
    }

    /** Null after the time. An interrupt is kept for the caller. */
    static <T> @Nullable T take(BlockingQueue<T> queue, int seconds) {
        boolean interrupted = false;
        long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(seconds);
        try {
            while (true) {
                try {
                    return queue.poll(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
                } catch (InterruptedException e) {
                    interrupted = true;
                }
            }
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private static boolean failed(Map<String, String> reply) {
        return !reply.getOrDefault("rc", "0").equals("0");
    }

    private static int number(Map<String, String> values, String name) throws IOException {
        try {
            return Integer.parseInt(values.getOrDefault(name, ""));
        } catch (NumberFormatException e) {
            throw new IOException(name + " is \"" + values.getOrDefault(name, "") + "\", which is no number", e);
        }
    }

    /** Always reading, it also notices when the launcher dies. */
    private final class Reader extends Thread {
        Reader() {
            super("braid-pmi");
            setDaemon(true);
        }

        @Override
        public void run() {
            try {
                for (String name = ""; !name.equals("finalize_ack"); ) {
                    Map<String, String> reply = channel.read();
                    name = reply.getOrDefault("cmd", "");
                    Runnable released = inBarrier;
                    if (!name.equals("barrier_out") || released == null) {
                        replies.add(reply);
                    } else if (failed(reply)) {
                        throw new IOException("a barrier failed with " + reply);
                    } else {
                        inBarrier = null;
                        released.run();
                    }
                }
            } catch (IOException e) {
                Consumer<String> listener = onLost;
                if (listener != null && !finished) {
                    listener.accept(String.valueOf(e.getMessage()));
                }
                replies.add(Map.of("error", String.valueOf(e.getMessage())));
            }
        }
    }
}
