package org.braidmpi.system;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.file.Files;
import java.nio.file.Path;
import org.braidmpi.system.harness.Cluster;
import org.braidmpi.system.harness.Outcome;
import org.braidmpi.system.harness.Running;
import org.braidmpi.testing.Lab;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Hosts that are set up as the MPI Operator sets up pods: h0 is the launcher, and only variables name the workers. */
@Tag(Lab.TAG)
class KubernetesTest {
    private static final String HOSTS = "h1.pi.default.svc%1$s\nh2.pi.default.svc%1$s\n";

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        OMPI_MCA_orte_default_hostfile | ' slots=2' | OMPI_MCA_plm_rsh_args | OMPI_MCA_orte_set_default_slots
        HYDRA_HOST_FILE | :2 | HYDRA_LAUNCH_EXTRA_ARGS | NONE
        I_MPI_HYDRA_HOST_FILE | :2 | I_MPI_HYDRA_BOOTSTRAP_EXEC_EXTRA_ARGS | I_MPI_PERHOST
        """)
    void aJobRunsWithNoFlagThoughAWorkerComesLate(String hostFile, String slots, String sshArguments, String perHost)
            throws Exception {
        try (Cluster cluster = Cluster.start(3)) {
            Path file = Files.writeString(cluster.folder().resolve("hostfile"), HOSTS.formatted(slots));
            publishName(cluster, "h1");
            cluster.exec(
                    "h2",
                    "nft 'add table inet cut; add chain inet cut in { type filter hook input priority 0; };"
                            + " add rule inet cut in tcp dport 22 reject with tcp reset'");
            try (Running job = cluster.mpirun("-n", "4")
                    .env("K_MPI_JOB_ROLE", "launcher")
                    .env("OMPI_MCA_orte_keep_fqdn_hostnames", "true")
                    .env(hostFile, file.toString())
                    .env(sshArguments, "-o ConnectionAttempts=1")
                    .env(perHost, "2")
                    .java(ClusterProgram.class)
                    .start()) {
                // By the time that h1 has its agent, h2 has had no name. Then it has one, but no sshd.
                Cluster.await(() -> cluster.processes("h1").size() > 1, job::err);
                publishName(cluster, "h2");
                Thread.sleep(1500);
                cluster.reconnect("h2");
                Outcome outcome = job.finish().assertSucceeded();
                assertEquals(ClusterProgram.expected("h1", "h1", "h2", "h2"), outcome.sortedLines());
                assertEquals("", outcome.err());
            }
            cluster.assertClean();
        }
    }

    private static void publishName(Cluster cluster, String host) {
        cluster.exec("h0", "echo " + Cluster.address(host, 0) + " " + host + ".pi.default.svc >>/etc/hosts");
    }
}
