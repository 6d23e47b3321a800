package mpi;

import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CyclicBarrier;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.rte.bootstrap.InProcessJob;
import org.braidmpi.runtime.instance.ThreadRanks;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FuturesTest {
    private static void onTwoRanks(Ranks.Body body) {
        Ranks.run(InProcessJob.onOneHost(2), Settings.DEFAULTS, MPI.THREAD_MULTIPLE, body);
    }

    /** No stage ends until all have begun, so any fixed number of threads would hang. */
    @ParameterizedTest
    @ValueSource(strings = {"plain", "async", "one future"})
    void everyStageMayBlock(String how) {
        int stages = 40;
        onTwoRanks(world -> {
            int requests = how.equals("one future") ? 1 : stages;
            if (world.getRank() == 1) {
                world.barrier();
                for (int tag = 0; tag < requests; tag++) {
                    world.send(new int[1], 0, tag);
                }
                return;
            }
            CyclicBarrier allRunning = new CyclicBarrier(stages);
            Runnable stage = () -> assertDoesNotThrow(() -> allRunning.await());
            CompletableFuture<?>[] all = new CompletableFuture<?>[stages];
            CompletableFuture<Status> arrived = null;
            for (int i = 0; i < stages; i++) {
                arrived = i < requests ? world.iRecv(new int[1], 1, i).toFuture() : arrived;
                all[i] = how.equals("async") ? arrived.thenRunAsync(stage) : arrived.thenRun(stage);
            }
            world.barrier();
            CompletableFuture.allOf(all).join();
        });
    }

    @Test
    void anOpenFutureFailsAtFinalizeWhateverTheHandler() {
        ThreadRanks.run(1, () -> {
            MPI.Init(new String[0]);
            CompletableFuture<Status> open =
                    MPI.COMM_WORLD.iRecv(new int[1], 0, 0).toFuture();
            MPI.Finalize();
            Throwable failure = assertThrows(CompletionException.class, () -> open.getNow(null))
                    .getCause();
            assertEquals(MPI.ERR_PENDING, ((MPIException) failure).getErrorClass());
        });
    }

    /** Its serialization waits for another thread's call, as it would for a monitor that the other thread holds. */
    private static final class NeedsAnotherThread implements Serializable {
        private static final long serialVersionUID = 1;

        private static void letAnotherThreadCall() {
            CompletableFuture.runAsync(
                            Ranks.asThisRank(() -> assertDoesNotThrow(() -> MPI.COMM_SELF.barrier())),
                            task -> new Thread(task).start())
                    .join();
        }

        private void writeObject(ObjectOutputStream out) {
            letAnotherThreadCall();
        }

        private void readObject(ObjectInputStream in) {
            letAnotherThreadCall();
        }
    }

    @Test
    void serializationRunsOutsideTheRanksLock() {
        onTwoRanks(world -> {
            Object object = new NeedsAnotherThread();
            world.sendObject(object, 1 - world.getRank(), 0);
            assertInstanceOf(NeedsAnotherThread.class, world.recvObject(MPI.ANY_SOURCE, 0));
            assertEquals(2, world.allGatherObjects(object).size());
            int key = Comm.createKeyval();
            world.setAttr(key, object);
            assertInstanceOf(NeedsAnotherThread.class, world.getAttr(key));
        });
    }
}
