package org.braidmpi.system;

import java.util.List;
import org.braidmpi.system.harness.Cluster;
import org.braidmpi.system.harness.Outcome;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A benchmark of a long message over one rate-limited link and over two. It runs only when named by {@code -Dtest}. */
class RailRates {
    @ParameterizedTest
    @CsvSource({"500, 500", "800, 200"})
    void measure(int first, int second) {
        try (Cluster cluster = Cluster.start(3, 3)) {
            cluster.exec("h1", NetworksTest.limit(1, first) + NetworksTest.limit(2, second));
            for (String links : List.of("eth1", "eth1,eth2")) {
                Outcome job = cluster.mpirun("-H", "h1,h2", "--mca", "btl_tcp_if_include", links)
                        .java(NetworksTest.Transfer.class, "9")
                        .run();
                System.out.print("links of " + first + " and " + second + " Mbit/s, over " + links + ": "
                        + job.assertSucceeded().out());
            }
        }
    }
}
