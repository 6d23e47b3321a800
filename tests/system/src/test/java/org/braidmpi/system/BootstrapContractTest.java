package org.braidmpi.system;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.braidmpi.rte.bootstrap.Bootstrap;
import org.braidmpi.rte.bootstrap.Bootstraps;
import org.braidmpi.system.harness.Launch;
import org.braidmpi.testing.Seed;
import org.junit.jupiter.api.Test;

/** Put, barrier and get as {@link Bootstrap} promises them, here under mpirun and with no launcher. */
class BootstrapContractTest {
    /** Passes if it exits with 0. */
    public static final class Contract {
        public static void main(String[] arguments) throws Exception {
            Bootstrap bootstrap = Bootstraps.detect();
            int rank = bootstrap.layout().rank();
            int size = bootstrap.layout().size();
            for (int init = 0; init < 2; init++) {
                Thread.currentThread().interrupt();
                bootstrap.begin();
                bootstrap.put("long", value(rank, init));
                bootstrap.put("empty" + init, new byte[0]);
                bootstrap.put("secret", bootstrap.secret());
                enter(bootstrap).join();
                assertArrayEquals(value(rank, init), bootstrap.get(rank, "long"));

                // The last rank holds the others in a barrier until they have all had answers.
                bootstrap.put("later", new byte[] {(byte) rank});
                assertTrue(Thread.interrupted());
                Thread.sleep(rank == size - 1 && size > 1 ? 500 : 0);
                CompletableFuture<Void> second = enter(bootstrap);
                for (int other = 0; other < size; other++) {
                    assertArrayEquals(value(other, init), bootstrap.get(other, "long"));
                    assertArrayEquals(new byte[0], bootstrap.get(other, "empty" + init));
                    assertNull(bootstrap.get(other, "empty" + (1 - init)));
                    assertArrayEquals(bootstrap.secret(), bootstrap.get(other, "secret"));
                }
                second.join();
                assertArrayEquals(new byte[] {(byte) (size - 1)}, bootstrap.get(size - 1, "later"));
                enter(bootstrap).join();
                bootstrap.end();
            }
        }

        private static CompletableFuture<Void> enter(Bootstrap bootstrap) {
            CompletableFuture<Void> released = new CompletableFuture<>();
            bootstrap.barrier(() -> released.complete(null));
            return released;
        }

        private static byte[] value(int rank, int init) {
            byte[] value = new byte[3000];
            Seed.random(2L * rank + init).nextBytes(value);
            return value;
        }
    }

    @Test
    void withTwoAgents() {
        Launch.mpirun("--mca", "plm", "fork", "-H", "localhost:2,pretended:1")
                .java(Contract.class)
                .run()
                .assertSucceeded();
    }

    @Test
    void fourTimesThePretendedRanksExchangeFourTimesTheBytes() {
        List<String[]> rows = Launch.braid("bench-bootstrap", "32", "128")
                .run()
                .assertSucceeded()
                .out()
                .lines()
                .skip(1)
                .map(line -> line.strip().split(" +"))
                .toList();
        for (int column : new int[] {3, 4}) {
            assertEquals(4, Double.parseDouble(rows.get(1)[column]) / Double.parseDouble(rows.get(0)[column]), 0.01);
        }
    }

    @Test
    void alone() {
        Launch.command().withBraidJar().java(Contract.class).run().assertSucceeded();
    }

    @Test
    void aLauncherThatBraidCannotTalkToIsNeverTakenForNone() {
        Launch launch = Launch.command().withBraidJar().java(Contract.class).env("OMPI_COMM_WORLD_SIZE", "4");
        launch.run().assertEnded(1).assertErrHas("Open MPI", "bootstrap_singleton");
        launch.env("BRAID_MCA_bootstrap_singleton", "true").run().assertSucceeded();
    }
}
