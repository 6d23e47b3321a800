import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.IntStream;
import mpi.Comm;
import mpi.Intercomm;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;

/**
 * Heat spreads round a ring, of which each rank has a piece. Kill any rank with {@code kill -9}: the others start a new
 * process in its place, which gets the piece from a neighbour's checkpoint, and the answer is the same. An argument
 * sets the number of checkpoints.
 *
 * <pre>bin/mpirun --with-ft ulfm -n 4 examples/SurvivingSolver.java</pre>
 */
public class SurvivingSolver {
    static final int CELLS = 20_000;
    static final int STEPS_BETWEEN_CHECKPOINTS = 200;
    static final int NO_PIECE = -1;

    final int pieces;
    final int checkpoints;

    /** Between repairs, a rank's number in it is that of its piece. */
    Intracomm comm;

    // The last checkpoint that all have agreed on. A new process has none.
    int piece = NO_PIECE;
    int checkpoint;
    double[] saved = new double[CELLS];
    double[] savedOfLeft = new double[CELLS];

    /** Work that a death or a revocation may interrupt. */
    interface Stage {
        void run() throws MPIException;
    }

    SurvivingSolver(Intracomm comm, int pieces, int checkpoints) {
        this.comm = comm;
        this.pieces = pieces;
        this.checkpoints = checkpoints;
    }

    public static void main(String[] args) throws MPIException {
        MPI.Init(args);
        int checkpoints = args.length > 0 ? Integer.parseInt(args[0]) : 100;
        Intercomm parents = Intercomm.getParent();
        if (parents.isNull()) {
            // By default an error ends the job. New communicators inherit the handler.
            MPI.COMM_WORLD.setErrhandler(MPI.ERRORS_RETURN);
            SurvivingSolver solver = new SurvivingSolver(MPI.COMM_WORLD, MPI.COMM_WORLD.getSize(), checkpoints);
            solver.takePiece(MPI.COMM_WORLD.getRank());
            solver.saved = startOf(solver.piece);
            solver.savedOfLeft = startOf(solver.left(solver.piece));
            solver.solve();
        } else {
            parents.setErrhandler(MPI.ERRORS_RETURN);
            SurvivingSolver solver = new SurvivingSolver(MPI.COMM_SELF, Integer.parseInt(args[1]), checkpoints);
            // If the merge fails, the others start another process.
            if (solver.merge(parents, true)) {
                if (!solver.restore()) {
                    solver.repair();
                }
                solver.solve();
            }
        }
        MPI.Finalize();
    }

    static double[] startOf(int piece) {
        return IntStream.range(0, CELLS)
                .mapToDouble(cell -> (cell / 100 + piece) % 7)
                .toArray();
    }

    void takePiece(int number) {
        piece = number;
        System.out.println(
                "rank " + piece + " is process " + ProcessHandle.current().pid());
    }

    int left(int of) {
        return (of + pieces - 1) % pieces;
    }

    int right(int of) {
        return (of + 1) % pieces;
    }

    void solve() throws MPIException {
        double[] energies = new double[pieces];
        while (checkpoint < checkpoints) {
            double[] cells = saved.clone();
            double[] ofLeft = new double[CELLS];
            if (allSucceed(comm, () -> advance(cells, ofLeft, energies))) {
                // Only now may the old checkpoint go.
                saved = cells;
                savedOfLeft = ofLeft;
                checkpoint++;
            } else {
                repair();
            }
        }
        if (piece == 0) {
            System.out.println(
                    "the sum of squares is " + Arrays.stream(energies).sum());
        }
    }

    /** Computes up to the next checkpoint, and gives the right neighbour a copy of it. */
    void advance(double[] cells, double[] ofLeft, double[] energies) throws MPIException {
        double[] before = new double[1];
        double[] after = new double[1];
        for (int step = 0; step < STEPS_BETWEEN_CHECKPOINTS; step++) {
            shift(comm, new double[] {cells[CELLS - 1]}, right(piece), before, left(piece));
            shift(comm, new double[] {cells[0]}, left(piece), after, right(piece));
            double previous = before[0];
            for (int cell = 0; cell < CELLS; cell++) {
                double own = cells[cell];
                cells[cell] = (previous + 2 * own + (cell + 1 < CELLS ? cells[cell + 1] : after[0])) / 4;
                previous = own;
            }
        }
        shift(comm, cells, right(piece), ofLeft, left(piece));
        double[] energy = {Arrays.stream(cells).map(heat -> heat * heat).sum()};
        comm.allGather(energy, 1, MPI.DOUBLE, energies, 1, MPI.DOUBLE);
    }

    static void shift(Comm on, double[] out, int dest, double[] in, int source) throws MPIException {
        on.sendRecv(out, out.length, MPI.DOUBLE, dest, 0, in, in.length, MPI.DOUBLE, source, 0);
    }

    /** Every living rank gets the same answer, also those that saw no error themselves. */
    static boolean allSucceed(Comm on, Stage stage) throws MPIException {
        int succeeded = 1;
        try {
            stage.run();
        } catch (MPIException e) {
            // Others may be waiting for this rank.
            on.revoke();
            succeeded = 0;
        }
        try {
            return on.agree(succeeded) == 1;
        } catch (MPIException someRankIsDead) {
            return false;
        }
    }

    /** Another rank may die at any stage of it, and then it starts again. */
    void repair() throws MPIException {
        do {
            comm = comm.shrink();
        } while (!((comm.getSize() == pieces || replaceTheDead()) && restore()));
    }

    boolean replaceTheDead() throws MPIException {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        String[] arguments = {getClass().getName(), Integer.toString(checkpoints), Integer.toString(pieces)};
        Intercomm[] children = new Intercomm[1];
        Stage spawn = () -> children[0] = comm.spawn(java, arguments, pieces - comm.getSize(), MPI.INFO_NULL, 0, null);
        return allSucceed(comm, spawn) && merge(children[0], false);
    }

    boolean merge(Intercomm others, boolean high) throws MPIException {
        Intracomm[] merged = new Intracomm[1];
        boolean done = allSucceed(others, () -> merged[0] = others.merge(high));
        comm = done ? merged[0] : comm;
        return done;
    }

    /** The new processes take the missing pieces, each from the checkpoint of the rank to its right. */
    boolean restore() throws MPIException {
        Intracomm[] ring = new Intracomm[1];
        double[] cells = new double[CELLS];
        double[] ofLeft = new double[CELLS];
        int[] latest = {checkpoint};
        boolean done = allSucceed(comm, () -> {
            int own = choosePiece(comm.allGather(piece));
            comm.allReduce(latest, 1, MPI.INT, MPI.MAX);
            int[] pieceOfRank = comm.allGather(own);
            shift(comm, savedOfLeft, rankWith(pieceOfRank, left(own)), cells, rankWith(pieceOfRank, right(own)));
            if (piece != NO_PIECE) {
                System.arraycopy(saved, 0, cells, 0, CELLS);
            }
            shift(comm, cells, rankWith(pieceOfRank, right(own)), ofLeft, rankWith(pieceOfRank, left(own)));
            ring[0] = comm.split(0, own);
        });
        if (done) {
            comm = ring[0];
            checkpoint = latest[0];
            saved = cells;
            savedOfLeft = ofLeft;
            if (piece == NO_PIECE) {
                takePiece(comm.getRank());
            }
        }
        return done;
    }

    int choosePiece(int[] pieceOfRank) throws MPIException {
        int[] missing = IntStream.range(0, pieces)
                .filter(each -> rankWith(pieceOfRank, each) < 0)
                .toArray();
        for (int each : missing) {
            if (rankWith(pieceOfRank, right(each)) < 0) {
                throw new IllegalStateException("piece " + each + " is lost together with its copy");
            }
        }
        long newBefore = Arrays.stream(pieceOfRank, 0, comm.getRank())
                .filter(each -> each == NO_PIECE)
                .count();
        return piece != NO_PIECE ? piece : missing[(int) newBefore];
    }

    static int rankWith(int[] pieceOfRank, int wanted) {
        return IntStream.range(0, pieceOfRank.length)
                .filter(rank -> pieceOfRank[rank] == wanted)
                .findFirst()
                .orElse(-1);
    }
}
