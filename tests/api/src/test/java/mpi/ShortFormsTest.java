package mpi;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.ByteOrder;
import org.braidmpi.junit.MpiTest;
import org.junit.jupiter.api.Test;

class ShortFormsTest {
    @MpiTest(ranks = 2, errorsReturn = true)
    void bytes(Intracomm world) throws Exception {
        int me = world.getRank();
        byte[] data = {0, 7};
        byte[][] in = new byte[4][2];
        world.send(data, 1 - me, 0);
        world.recv(in[0], 1 - me, 0);
        Request.waitAll(new Request[] {world.iRecv(in[1], 1 - me, 0), world.iSend(data, 1 - me, 0)});
        in[2 + me] = data.clone();
        world.bcast(in[2], 0);
        world.allReduce(in[3], MPI.MAX);
        assertArrayEquals(new byte[][] {data, data, data, data}, in);
    }

    @MpiTest(ranks = 2, errorsReturn = true)
    void booleans(Intracomm world) throws Exception {
        int me = world.getRank();
        boolean[] data = {false, true};
        boolean[][] in = new boolean[4][2];
        world.send(data, 1 - me, 0);
        world.recv(in[0], 1 - me, 0);
        Request.waitAll(new Request[] {world.iRecv(in[1], 1 - me, 0), world.iSend(data, 1 - me, 0)});
        in[2 + me] = data.clone();
        world.bcast(in[2], 0);
        world.allReduce(in[3], MPI.LOR);
        assertArrayEquals(new boolean[][] {data, data, data, data}, in);
    }

    @MpiTest(ranks = 2, errorsReturn = true)
    void chars(Intracomm world) throws Exception {
        int me = world.getRank();
        char[] data = {0, 7};
        char[][] in = new char[4][2];
        world.send(data, 1 - me, 0);
        world.recv(in[0], 1 - me, 0);
        Request.waitAll(new Request[] {world.iRecv(in[1], 1 - me, 0), world.iSend(data, 1 - me, 0)});
        in[2 + me] = data.clone();
        world.bcast(in[2], 0);
        world.allReduce(in[3], MPI.MAX);
        assertArrayEquals(new char[][] {data, data, data, data}, in);
    }

    @MpiTest(ranks = 2, errorsReturn = true)
    void shorts(Intracomm world) throws Exception {
        int me = world.getRank();
        short[] data = {0, 7};
        short[][] in = new short[4][2];
        world.send(data, 1 - me, 0);
        world.recv(in[0], 1 - me, 0);
        Request.waitAll(new Request[] {world.iRecv(in[1], 1 - me, 0), world.iSend(data, 1 - me, 0)});
        in[2 + me] = data.clone();
        world.bcast(in[2], 0);
        world.allReduce(in[3], MPI.MAX);
        assertArrayEquals(new short[][] {data, data, data, data}, in);
    }

    @MpiTest(ranks = 2, errorsReturn = true)
    void ints(Intracomm world) throws Exception {
        int me = world.getRank();
        int[] data = {0, 7};
        int[][] in = new int[4][2];
        world.send(data, 1 - me, 0);
        world.recv(in[0], 1 - me, 0);
        Request.waitAll(new Request[] {world.iRecv(in[1], 1 - me, 0), world.iSend(data, 1 - me, 0)});
        in[2 + me] = data.clone();
        world.bcast(in[2], 0);
        world.allReduce(in[3], MPI.MAX);
        assertArrayEquals(new int[][] {data, data, data, data}, in);
    }

    @MpiTest(ranks = 2, errorsReturn = true)
    void longs(Intracomm world) throws Exception {
        int me = world.getRank();
        long[] data = {0, 7};
        long[][] in = new long[4][2];
        world.send(data, 1 - me, 0);
        world.recv(in[0], 1 - me, 0);
        Request.waitAll(new Request[] {world.iRecv(in[1], 1 - me, 0), world.iSend(data, 1 - me, 0)});
        in[2 + me] = data.clone();
        world.bcast(in[2], 0);
        world.allReduce(in[3], MPI.MAX);
        assertArrayEquals(new long[][] {data, data, data, data}, in);
    }

    @MpiTest(ranks = 2, errorsReturn = true)
    void floats(Intracomm world) throws Exception {
        int me = world.getRank();
        float[] data = {0, 7};
        float[][] in = new float[4][2];
        world.send(data, 1 - me, 0);
        world.recv(in[0], 1 - me, 0);
        Request.waitAll(new Request[] {world.iRecv(in[1], 1 - me, 0), world.iSend(data, 1 - me, 0)});
        in[2 + me] = data.clone();
        world.bcast(in[2], 0);
        world.allReduce(in[3], MPI.MAX);
        assertArrayEquals(new float[][] {data, data, data, data}, in);
    }

    @MpiTest(ranks = 2, errorsReturn = true)
    void doubles(Intracomm world) throws Exception {
        int me = world.getRank();
        double[] data = {0, 7};
        double[][] in = new double[4][2];
        world.send(data, 1 - me, 0);
        world.recv(in[0], 1 - me, 0);
        Request.waitAll(new Request[] {world.iRecv(in[1], 1 - me, 0), world.iSend(data, 1 - me, 0)});
        in[2 + me] = data.clone();
        world.bcast(in[2], 0);
        world.allReduce(in[3], MPI.MAX);
        assertArrayEquals(new double[][] {data, data, data, data}, in);
    }

    @MpiTest(ranks = 2, errorsReturn = true)
    void singleValues(Intracomm world) throws Exception {
        int me = world.getRank();
        assertTrue(world.allReduce(me == 1, MPI.LOR));
        assertTrue(world.bcast(me == 1, 1));
        assertArrayEquals(new boolean[] {false, true}, world.allGather(me == 1));
        assertEquals(3, world.allReduce(me + 1, MPI.SUM));
        assertEquals(1, world.bcast(me, 1));
        assertArrayEquals(new int[] {0, 1}, world.allGather(me));
        assertEquals(3, world.allReduce((long) me + 1, MPI.SUM));
        assertEquals(1, world.bcast((long) me, 1));
        assertArrayEquals(new long[] {0, 1}, world.allGather((long) me));
        assertEquals(3, world.allReduce((float) me + 1, MPI.SUM));
        assertEquals(1, world.bcast((float) me, 1));
        assertArrayEquals(new float[] {0, 1}, world.allGather((float) me));
        assertEquals(3, world.allReduce((double) me + 1, MPI.SUM));
        assertEquals(1, world.bcast((double) me, 1));
        assertArrayEquals(new double[] {0, 1}, world.allGather((double) me));

        Ranks.assertError(MPI.ERR_BUFFER, "buf is null", () -> world.send((double[]) null, 0, 0));
    }

    @Test
    void buffersAndSlicesNeedNoInit() {
        assertEquals(
                (byte) 7,
                MPI.slice(MPI.newByteBuffer(3).put(2, (byte) 7).limit(1), 2).get(0));
        assertEquals((byte) 7, MPI.slice(new byte[] {0, 7}, 1).get(0));
        assertEquals(
                (char) 7,
                MPI.slice(MPI.newCharBuffer(3).put(2, (char) 7).limit(1), 2).get(0));
        assertEquals((char) 7, MPI.slice(new char[] {0, 7}, 1).get(0));
        assertEquals(
                (short) 7,
                MPI.slice(MPI.newShortBuffer(3).put(2, (short) 7).limit(1), 2).get(0));
        assertEquals((short) 7, MPI.slice(new short[] {0, 7}, 1).get(0));
        assertEquals(
                (int) 7,
                MPI.slice(MPI.newIntBuffer(3).put(2, (int) 7).limit(1), 2).get(0));
        assertEquals((int) 7, MPI.slice(new int[] {0, 7}, 1).get(0));
        assertEquals(
                (long) 7,
                MPI.slice(MPI.newLongBuffer(3).put(2, (long) 7).limit(1), 2).get(0));
        assertEquals((long) 7, MPI.slice(new long[] {0, 7}, 1).get(0));
        assertEquals(
                (float) 7,
                MPI.slice(MPI.newFloatBuffer(3).put(2, (float) 7).limit(1), 2).get(0));
        assertEquals((float) 7, MPI.slice(new float[] {0, 7}, 1).get(0));
        assertEquals(
                (double) 7,
                MPI.slice(MPI.newDoubleBuffer(3).put(2, (double) 7).limit(1), 2).get(0));
        assertEquals((double) 7, MPI.slice(new double[] {0, 7}, 1).get(0));

        assertEquals(ByteOrder.nativeOrder(), MPI.slice(new byte[4], 1).order());
        assertThrows(IllegalArgumentException.class, () -> MPI.newDoubleBuffer(1 << 28));
    }
}
