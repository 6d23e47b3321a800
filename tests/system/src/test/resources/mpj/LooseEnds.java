import mpi.MPI;

/** Ends as programs for MPJ Express may: with a receive still waiting on another thread, or with no Finalize. */
public class LooseEnds {
    public static void main(String[] given) throws Exception {
        String how = MPI.Init(given)[0];
        if (how.equals("pending")) {
            Thread listener = new Thread(() -> {
                MPI.COMM_WORLD.Recv(new int[1], 0, 1, MPI.INT, MPI.ANY_SOURCE, 0);
                System.out.println("received");
            });
            listener.setDaemon(true);
            listener.start();
            Thread.sleep(200);
            MPI.Finalize();
        } else {
            Thread.sleep(500L * MPI.COMM_WORLD.Rank());
        }
        Thread.sleep(200);
        System.out.println("done");
    }
}
