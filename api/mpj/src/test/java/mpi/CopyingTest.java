package mpi;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Arrays;
import org.junit.jupiter.api.Test;

/** What programs for MPJ Express assume, because it copies all data into and out of buffers of its own. */
class CopyingTest {
    @Test
    void isendCopiesAndIrecvWritesAtWaitAtEverySize() {
        Jobs.atEachSize(() -> {
            Intracomm world = Jobs.world();
            for (int length : new int[] {1, 2000, 300_000}) {
                int[] out = new int[length];
                int[] in = new int[length];
                Request first = world.Irecv(in, 0, length, MPI.INT, Jobs.previous(), 0);
                Request second = world.Irecv(in, 0, length, MPI.INT, Jobs.previous(), 0);
                Request[] sends = new Request[2];
                for (int i = 0; i < 2; i++) {
                    Arrays.fill(out, i + 1);
                    sends[i] = world.Isend(out, 0, length, MPI.INT, Jobs.next(), 0);
                }
                Arrays.fill(out, 0);
                Request.Waitall(sends);
                world.Barrier();
                assertArrayEquals(out, in);
                while (second.Test() == null) {
                    Thread.yield();
                }
                assertEquals(2, in[length - 1]);
                first.Wait();
                assertEquals(1, in[length - 1]);
            }
        });
    }

    @Test
    void aPersistentSendCopiesAtEachStart() {
        Jobs.run(1, () -> {
            int[] out = new int[300_000];
            int[] in = new int[out.length];
            Prequest send = Jobs.world().Send_init(out, 0, out.length, MPI.INT, 0, 0);
            for (int value = 1; value <= 2; value++) {
                Arrays.fill(out, value);
                send.Start();
                Arrays.fill(out, 0);
                Jobs.world().Recv(in, 0, in.length, MPI.INT, 0, 0);
                send.Wait();
                assertEquals(value, in[in.length - 1]);
            }
        });
    }

    @Test
    void aSendsStatusHasItsTagAndAnEmptyTypeCountsAsAsked() {
        Jobs.run(1, () -> {
            Intracomm world = Jobs.world();
            Datatype empty = Datatype.Contiguous(0, MPI.INT);
            empty.Commit();
            Request send = world.Isend(new int[1], 0, 5, empty, 0, 31);
            Status status = world.Recv(new int[1], 0, 5, empty, 0, 31);
            assertEquals(5, status.Get_count(empty));
            assertEquals(31, send.Wait().tag);
        });
    }
}
