import mpi.MPI;

/** A ping-pong for MPJ Express itself. Its last arguments are the bytes, and the milliseconds to warm up for. */
public final class MpjPingPong {
    private static final int LINE_DOUBLES = 8;

    private MpjPingPong() {}

    public static void main(String[] args) throws Exception {
        String[] own = MPI.Init(args);
        double[] data = new double[Math.max(1, Integer.parseInt(own[0]) / Double.BYTES)];
        double warmNanos = Integer.parseInt(own[1]) * 1e6;
        // The trips double until one batch takes a quarter of the time.
        int[] trips = {1};
        double nanos = 0;
        while (trips[0] > 0) {
            long start = System.nanoTime();
            for (int i = 0; i < trips[0]; i++) {
                trip(data, i);
            }
            nanos = (double) (System.nanoTime() - start) / trips[0];
            trips[0] = nanos * trips[0] > warmNanos / 4 ? 0 : 2 * trips[0];
            MPI.COMM_WORLD.Bcast(trips, 0, 1, MPI.INT, 0);
        }
        if (MPI.COMM_WORLD.Rank() == 0) {
            System.out.println("@ value=" + nanos / 2);
        }
        MPI.Finalize();
    }

    private static void trip(double[] data, int number) throws Exception {
        int rank = MPI.COMM_WORLD.Rank();
        for (int sender = 0; sender < 2; sender++) {
            if (sender == rank) {
                for (int i = 0; i < data.length; i += LINE_DOUBLES) {
                    data[i] = 2.0 * number + sender + i;
                }
                MPI.COMM_WORLD.Send(data, 0, data.length, MPI.DOUBLE, 1 - rank, 0);
            } else {
                MPI.COMM_WORLD.Recv(data, 0, data.length, MPI.DOUBLE, sender, 0);
                for (int i = 0; i < data.length; i += LINE_DOUBLES) {
                    if (data[i] != 2.0 * number + sender + i) {
                        throw new IllegalStateException("wrong payload at element " + i);
                    }
                }
            }
        }
    }
}
