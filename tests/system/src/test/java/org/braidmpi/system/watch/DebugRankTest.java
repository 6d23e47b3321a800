package org.braidmpi.system.watch;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.sun.jdi.Bootstrap;
import com.sun.jdi.VirtualMachine;
import com.sun.jdi.connect.AttachingConnector;
import com.sun.jdi.connect.Connector;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.Map;
import java.util.Set;
import org.braidmpi.system.harness.Launch;
import org.braidmpi.system.harness.Outcome;
import org.braidmpi.system.harness.Running;
import org.braidmpi.testing.Lab;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DebugRankTest {
    private static final String WAITS = "waits for a debugger at 127.0.0.1:";

    /** The first port is taken, so the rank must move on to a later one. */
    @Tag(Lab.SLOW)
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theRankWaitsUntilADebuggerLetsItGo(boolean throughScript) throws Exception {
        try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"));
                Running job = Launch.mpirun("-n", "3", "--debug-rank", "1", "--mca", "jvm_debug_port")
                        .with("" + taken.getLocalPort())
                        .with(throughScript ? new String[] {"sh", "-c", "exec \"$@\"", "sh"} : new String[0])
                        .withBraidJar()
                        .java(Hello.class)
                        .start()) {
            String port = job.awaitLines("Listening for transport dt_socket at address: ", 1)
                    .get(0);
            assertEquals(Set.of("0", "2"), Set.copyOf(job.awaitLines("started ", 2)));
            AttachingConnector socket = Bootstrap.virtualMachineManager().attachingConnectors().stream()
                    .filter(connector -> connector.name().equals("com.sun.jdi.SocketAttach"))
                    .findFirst()
                    .orElseThrow();
            Map<String, Connector.Argument> address = socket.defaultArguments();
            address.get("hostname").setValue("127.0.0.1");
            address.get("port").setValue(port);
            VirtualMachine rank = socket.attach(address);
            rank.eventQueue().remove();
            assertFalse(job.out().contains("started 1"));
            rank.dispose();
            Outcome outcome = job.finish().assertSucceeded().assertErrHas("braid: rank 1 on ", WAITS + port);
            assertTrue(outcome.out().contains("started 1"));
        }
    }

    @Test
    void aRankThatTheJobLacksIsRefused() {
        Launch.mpirun("-n", "2", "--debug-rank", "2", "true")
                .run()
                .assertFailed(2, "--debug-rank is \"2\", but must be a rank from 0 to 1");
    }

    static final class Hello {
        public static void main(String[] arguments) throws Exception {
            System.out.println("started " + System.getenv("OMPI_COMM_WORLD_RANK"));
            mpi.MPI.Init(arguments);
            mpi.MPI.COMM_WORLD.barrier();
            mpi.MPI.Finalize();
        }
    }
}
