import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import mpi.Datatype;
import mpi.File;
import mpi.MPI;
import mpi.MPIException;
import org.braidmpi.Braid;
import org.braidmpi.Grid;
import org.braidmpi.Op;

/**
 * Spreads heat over a plate whose top edge is hot. It saves the plate in a file, and the next run goes on from there,
 * on any number of ranks. The arguments are the file and the number of steps.
 *
 * <pre>
 * bin/mpirun -n 4 examples/Heat.java plate.bin 100
 * bin/mpirun -n 3 examples/Heat.java plate.bin 100
 * </pre>
 */
public class Heat {
    static final int SIDE = 120;

    final Grid grid;
    final int[] start = new int[2];
    final int[] size = new int[2];

    /** This rank's tile, with one layer of its neighbours' cells all round. */
    double[][] plate;

    double[][] next;

    Heat(Grid grid) {
        this.grid = grid;
        for (int d = 0; d < 2; d++) {
            start[d] = SIDE * grid.coordinates()[d] / grid.shape()[d];
            size[d] = SIDE * (grid.coordinates()[d] + 1) / grid.shape()[d] - start[d];
        }
        plate = new double[size[0] + 2][size[1] + 2];
        next = new double[size[0] + 2][size[1] + 2];
        if (start[0] == 0) {
            Arrays.fill(plate[0], 100);
            Arrays.fill(next[0], 100);
        }
    }

    public static void main(String[] args) throws MPIException {
        try (Braid job = Braid.start();
                Grid grid = job.world().grid(new int[] {0, 0}, new boolean[] {false, false})) {
            Heat heat = new Heat(grid);
            String checkpoint = args.length > 0 ? args[0] : "plate.bin";
            int steps = args.length > 1 ? Integer.parseInt(args[1]) : 100;
            if (grid.broadcast(Files.exists(Path.of(checkpoint)), 0)) {
                heat.transfer(checkpoint, false);
            }
            double change = 0;
            for (int step = 0; step < steps; step++) {
                change = grid.allReduce(heat.step(), Op.MAX);
            }
            heat.transfer(checkpoint, true);
            if (grid.rank() == 0) {
                System.out.println("The last step changed a cell by " + change);
            }
        }
    }

    /** Returns the greatest change in this tile. */
    double step() {
        grid.exchangeHalo(plate, 1);
        double change = 0;
        for (int i = 1; i <= size[0]; i++) {
            for (int j = 1; j <= size[1]; j++) {
                next[i][j] = (plate[i - 1][j] + plate[i + 1][j] + plate[i][j - 1] + plate[i][j + 1]) / 4;
                change = Math.max(change, Math.abs(next[i][j] - plate[i][j]));
            }
        }
        double[][] old = plate;
        plate = next;
        next = old;
        return change;
    }

    /** The file holds the whole plate row by row, whatever the tiles were. Files belong to the package mpi. */
    void transfer(String name, boolean saving) throws MPIException {
        int mode = saving ? MPI.MODE_CREATE | MPI.MODE_WRONLY : MPI.MODE_RDONLY;
        double[] cells = new double[size[0] * size[1]];
        try (Datatype tile = Datatype.createSubarray(new int[] {SIDE, SIDE}, size, start, MPI.ORDER_C, MPI.DOUBLE);
                File file = new File(grid.toIntracomm(), name, mode)) {
            tile.commit();
            file.setView(0, MPI.DOUBLE, tile, "native");
            if (saving) {
                for (int i = 0; i < size[0]; i++) {
                    System.arraycopy(plate[i + 1], 1, cells, i * size[1], size[1]);
                }
                file.writeAll(cells, cells.length, MPI.DOUBLE);
            } else {
                file.readAll(cells, cells.length, MPI.DOUBLE);
                for (int i = 0; i < size[0]; i++) {
                    System.arraycopy(cells, i * size[1], plate[i + 1], 1, size[1]);
                }
            }
        }
    }
}
