package org.braidmpi.system.onesided;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import mpi.Datatype;
import mpi.MPI;
import mpi.Win;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class UniformStructTest {
    @ParameterizedTest
    @EnumSource(names = {"SM", "TCP"})
    void aStructOfLongsGoesWithLongs(Jobs jobs) {
        jobs.run(() -> {
            Datatype swapped =
                    Datatype.createStruct(new int[] {1, 1}, new int[] {8, 0}, new Datatype[] {MPI.LONG, MPI.LONG});
            swapped.commit();
            int next = (MPI.COMM_WORLD.getRank() + 1) % MPI.COMM_WORLD.getSize();
            long[] old = new long[2];
            long[] now = new long[2];
            Win win = new Win(new long[2], 2, 1, MPI.INFO_NULL, MPI.COMM_WORLD);
            win.fence(0);
            win.put(new long[] {1, 2}, 1, swapped, next, 0, 2, MPI.LONG);
            win.fence(0);
            win.getAccumulate(new long[] {10, 20}, 2, MPI.LONG, old, 2, MPI.LONG, next, 0, 1, swapped, MPI.SUM);
            win.fence(0);
            win.get(now, 1, swapped, next, 0, 2, MPI.LONG);
            win.fence(0);
            assertArrayEquals(new long[] {1, 2}, old);
            assertArrayEquals(new long[] {11, 22}, now);
            win.free();
        });
    }
}
