package org.braidmpi.rte.bootstrap;

import java.io.IOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.braidmpi.base.error.JobFailed;
import org.braidmpi.base.host.ThisHost;
import org.braidmpi.base.settings.Settings;
import org.jspecify.annotations.Nullable;

/**
 * A rank that a launcher with PMI-1 or PMIx started, such as srun. Both let a key be written only once, so a rank puts
 * its whole card before each barrier, under that barrier's number.
 */
final class PmiBootstrap extends ProcessBootstrap {
    /** Up to this size a job fetches all cards before it waits in Finalize, and so keeps to PMI's lock-step. */
    private static final int LARGEST_PREFETCH = 256;

    /** For the message to get out before the launcher kills what carries it. */
    private static final int MESSAGE_MS = 100;

    private static final int ABORT_WAIT_MS = 1000;

    /** For the other ranks to get the same signal, before they could take this one's end for a failure. */
    private static final int SIGNAL_LINGER_MS = 500;

    private final LauncherStore client;
    private final PmiStart start;
    private final int initSeconds;
    private final Map<String, byte[]> cards = new ConcurrentHashMap<>();
    private byte[] ownCard = new byte[0];
    private volatile int barriersPassed;

    private PmiBootstrap(LauncherStore client, PmiStart start, int initSeconds) {
        this.initSeconds = initSeconds;
        this.client = client;
        this.start = start;
    }

    static PmiBootstrap join(Map<String, String> environment, Settings settings) {
        int seconds = settings.get(BootstrapSettings.PMI_TIMEOUT);
        boolean pmix = !Bootstraps.offersPmi(environment);
        LauncherStore client = null;
        try {
            client = pmix ? PmixClient.connect(environment, settings) : PmiClient.connect(environment, seconds);
            client.onLost(new Consumer<>() {
                @Override
                public void accept(String reason) {
                    print("a rank on " + ThisHost.name() + " has lost its launcher in MPI.Init: " + reason);
                    Runtime.getRuntime().halt(1);
                }
            });
            PmiBootstrap bootstrap = new PmiBootstrap(client, PmiStart.exchange(client, seconds), seconds);
            client.onLost(bootstrap.new Orphaned());
            return bootstrap;
        } catch (IOException | IllegalArgumentException e) {
            String message =
                    "cannot join the job through the launcher's " + (pmix ? "PMIx: " : "PMI: ") + e.getMessage();
            if (client != null) {
                tellLauncher(client, 1, "rank " + client.rank() + " on " + ThisHost.name() + " " + message);
            }
            throw new JobFailed(message + ". " + Bootstraps.SINGLETON_ADVICE);
        }
    }

    @Override
    public JobLayout layout() {
        return start.layout();
    }

    @Override
    public byte[] secret() {
        return start.secret().clone();
    }

    @Override
    public boolean barrierExpires() {
        return client.barrierExpires();
    }

    @Override
    public boolean noticesDeaths() {
        return false;
    }

    @Override
    public void barrier(Runnable released) {
        try {
            byte[] changed = takeChangedValues();
            if (changed != null) {
                ownCard = changed;
            } else if (client.size() <= LARGEST_PREFETCH && barriersPassed > 0) {
                for (int rank = 0; rank < client.size(); rank++) {
                    cardOf(rank);
                }
            }
            int number = barriersPassed + 1;
            if (number == 1) {
                new InitDeadline().start();
            }
            client.put(key(number), ownCard);
            client.enterBarrier(new Runnable() {
                @Override
                public void run() {
                    barriersPassed = number;
                    cards.clear();
                    released.run();
                }
            });
        } catch (IOException e) {
            fail(e);
        }
    }

    @Override
    public byte @Nullable [] get(int rank, String key) {
        try {
            return barriersPassed == 0 ? null : valueIn(cardOf(rank), key);
        } catch (IOException e) {
            fail(e);
            return null;
        }
    }

    @Override
    int reportAbort(int code, String message) {
        tellLauncher(client, code, message);
        return ABORT_WAIT_MS;
    }

    /** Hydra would report success, and srun would let the other ranks wait. The exit's own status is not known. */
    @Override
    void reportEarlyExit(String message) {
        for (Thread thread : Thread.getAllStackTraces().keySet()) {
            if (thread.getName().startsWith("SIG") && thread.getName().endsWith(" handler")) {
                String signal = thread.getName().split(" ")[0];
                if (signal.equals("SIGTERM") && System.getenv("SLURM_STEP_ID") != null) {
                    // Slurm signals all ranks at once, also after an abort, and says why itself.
                    pause(SIGNAL_LINGER_MS);
                    halt(143, message);
                }
                endJob(
                        signal.equals("SIGINT") ? 130 : signal.equals("SIGHUP") ? 129 : 143,
                        who() + " was ended by " + signal);
            }
        }
        endJob(1, message);
    }

    /** PMI's finalize waits for the exit, as the program may call Init again. */
    @Override
    void disconnect() {
        try {
            if (!active()) {
                client.finish();
            }
        } catch (IOException e) {
            // The program has ended well, whatever became of its launcher.
        }
    }

    private byte[] cardOf(int rank) throws IOException {
        String key = key(barriersPassed);
        byte[] card = cards.get(key + "-" + rank);
        if (card == null) {
            card = client.get(rank, key);
            cards.put(key + "-" + rank, card);
        }
        return card;
    }

    private static String key(int barrier) {
        return "braid-" + barrier;
    }

    private void fail(IOException cause) {
        abort(1, who() + " cannot use the launcher's " + client.protocol() + ": " + cause.getMessage());
    }

    private static void tellLauncher(LauncherStore client, int code, String message) {
        print(message);
        pause(MESSAGE_MS);
        try {
            client.abort(code);
        } catch (IOException e) {
            // The launcher is gone, and the other ranks end for that.
        }
    }

    /** Until the first barrier has given them addresses, ranks cannot watch each other. */
    private final class InitDeadline extends Thread {
        InitDeadline() {
            super("braid-init-deadline");
            setDaemon(true);
        }

        @Override
        public void run() {
            for (int waited = 0; barriersPassed == 0; waited++) {
                if (waited == initSeconds) {
                    abort(1, who() + ": some rank has been in MPI.Init for " + waited + " s, and may have died");
                }
                pause(1000);
            }
        }
    }

    private final class Orphaned implements Consumer<String> {
        @Override
        public void accept(String reason) {
            abort(1, who() + " has lost its launcher: " + reason);
        }
    }
}
