package mpi;

import static mpi.Ranks.assertError;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;

import java.util.List;
import java.util.stream.IntStream;
import org.braidmpi.junit.MpiTest;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ObjectsTest {
    @ParameterizedTest
    @ValueSource(ints = {0, 16_370, 16_375, 400_000})
    void objectsOfAnySizeTravel(int length) {
        Ranks.run(3, world -> {
            int me = world.getRank();
            List<int[]> all = IntStream.range(0, 3)
                    .mapToObj(rank -> IntData.ints(rank == 0 ? 1 : length, i -> rank + i))
                    .toList();
            assertArrayEquals(all.get(1), world.bcastObject(me == 1 ? all.get(1) : null, 1));
            assertArrayEquals(all.get(me), world.<int[]>scatterObjects(me == 2 ? all : null, 2));
            assertArrayEquals(all.toArray(), world.allGatherObjects(all.get(me)).toArray());
            List<int[]> gathered = world.gatherObjects(all.get(me), 0);
            if (me > 0) {
                assertNull(gathered);
                world.sendObject(all.get(me), 0, me);
                world.sendObject(null, 0, 0);
                return;
            }
            assertArrayEquals(all.toArray(), gathered.toArray());
            assertArrayEquals(all.get(2), world.<int[]>recvObject(2, MPI.ANY_TAG));
            Message message = new Message();
            assertEquals(1, message.mProbe(MPI.ANY_SOURCE, 1, world).getSource());
            assertArrayEquals(all.get(1), message.<int[]>mRecvObject());
            for (int source : new int[] {1, 2, MPI.PROC_NULL}) {
                assertNull(world.recvObject(source, 0));
            }
        });
    }

    @MpiTest(ranks = 2, errorsReturn = true)
    void aFailureReachesBothSidesAndLeavesThemInStep(Intracomm world) throws Exception {
        boolean first = world.getRank() == 0;
        Object[] broken = {new byte[200_000], new Object()};
        int errorClass = first ? MPI.ERR_ARG : MPI.ERR_OTHER;
        if (first) {
            assertError(errorClass, "java.lang.Object", () -> world.sendObject(broken, 1, 0));
            world.send(new int[4], 1, 0);
        } else {
            assertError(errorClass, "could not serialize", () -> world.recvObject(0, 0));
            assertError(MPI.ERR_TYPE, "not an object", () -> world.recvObject(0, 0));
        }
        assertError(errorClass, "serialize", () -> world.bcastObject(new Object(), 0));
        assertError(errorClass, "serialize", () -> world.allGatherObjects(first ? broken : "fine"));
        assertError(MPI.ERR_ARG, "has 1 entries", () -> world.scatterObjects(List.of(1), 0));
        assertEquals(List.of(true, false), world.allGatherObjects(first));
    }
}
