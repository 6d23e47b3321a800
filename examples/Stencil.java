import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import mpi.CartComm;
import mpi.Datatype;
import mpi.File;
import mpi.MPI;
import mpi.MPIException;
import mpi.ShiftParms;

/**
 * Heat spreads over a square plate. Each rank owns a tile, and swaps its edges with its four neighbours before every
 * step. All ranks then write one file of doubles, row by row, which rank 0 compares with a serial run.
 *
 * <pre>bin/mpirun -n 4 examples/Stencil.java [FILE]</pre>
 */
public class Stencil {
    static final int SIDE = 100;
    static final int STEPS = 200;

    public static void main(String[] args) throws MPIException, IOException {
        MPI.Init(args);
        String path = args.length > 0 ? args[0] : "heat.bin";
        int[] dims = new int[2];
        CartComm.createDims(MPI.COMM_WORLD.getSize(), dims);
        CartComm grid = MPI.COMM_WORLD.createCart(dims, new boolean[] {false, false}, true);
        int[] at = grid.getCoords(grid.getRank());
        Tile tile = new Tile(
                SIDE * at[0] / dims[0],
                SIDE * (at[0] + 1) / dims[0],
                SIDE * at[1] / dims[1],
                SIDE * (at[1] + 1) / dims[1]);

        // A column's cells lie a row's width apart. With a datatype for that, nothing needs packing by hand.
        Datatype row = committed(Datatype.createContiguous(tile.columns, MPI.DOUBLE));
        Datatype column = committed(Datatype.createVector(tile.rows, 1, tile.width, MPI.DOUBLE));
        // Past the plate's edge the neighbour is PROC_NULL, and the halo stays cold.
        ShiftParms vertical = grid.shift(0, 1);
        ShiftParms horizontal = grid.shift(1, 1);
        int up = vertical.getRankSource();
        int down = vertical.getRankDest();
        int left = horizontal.getRankSource();
        int right = horizontal.getRankDest();
        for (int step = 0; step < STEPS; step++) {
            grid.sendRecv(tile.from(1, 1), 1, row, up, 0, tile.from(tile.rows + 1, 1), 1, row, down, 0);
            grid.sendRecv(tile.from(tile.rows, 1), 1, row, down, 0, tile.from(0, 1), 1, row, up, 0);
            grid.sendRecv(tile.from(1, 1), 1, column, left, 0, tile.from(1, tile.columns + 1), 1, column, right, 0);
            grid.sendRecv(tile.from(1, tile.columns), 1, column, right, 0, tile.from(1, 0), 1, column, left, 0);
            tile.step();
        }

        write(grid, tile, path);
        if (grid.getRank() == 0) {
            compareWithSerialRun(path);
            System.out.println(
                    "Wrote " + path + " from " + dims[0] + " x " + dims[1] + " tiles; it equals the serial run");
        }
        MPI.Finalize();
    }

    /** One datatype picks the tile out of its halo, and another gives its place in the file. */
    static void write(CartComm grid, Tile tile, String path) throws MPIException {
        Datatype inMemory = committed(Datatype.createVector(tile.rows, tile.columns, tile.width, MPI.DOUBLE));
        Datatype inFile = committed(Datatype.createVector(tile.rows, tile.columns, SIDE, MPI.DOUBLE));
        File file = new File(grid, path, MPI.MODE_CREATE | MPI.MODE_WRONLY);
        file.setSize(0);
        file.setView(((long) tile.top * SIDE + tile.left) * Double.BYTES, MPI.DOUBLE, inFile, "native");
        file.writeAll(tile.from(1, 1), 1, inMemory);
        file.close();
        grid.barrier();
    }

    static Datatype committed(Datatype type) throws MPIException {
        type.commit();
        return type;
    }

    static void compareWithSerialRun(String path) throws IOException {
        Tile plate = new Tile(0, SIDE, 0, SIDE);
        for (int step = 0; step < STEPS; step++) {
            plate.step();
        }
        ByteBuffer written = ByteBuffer.wrap(Files.readAllBytes(Path.of(path))).order(ByteOrder.nativeOrder());
        for (int row = 1; row <= SIDE; row++) {
            for (int column = 1; column <= SIDE; column++) {
                if (written.getDouble() != plate.cells[row * plate.width + column]) {
                    throw new IllegalStateException("the file differs in row " + row + ", column " + column);
                }
            }
        }
    }

    /** A part of the plate, inside a halo of one cell that holds copies of its neighbours' edges. */
    static class Tile {
        final int top;
        final int left;
        final int rows;
        final int columns;
        final int width;
        double[] cells;
        double[] next;

        Tile(int top, int bottom, int left, int right) {
            this.top = top;
            this.left = left;
            rows = bottom - top;
            columns = right - left;
            width = columns + 2;
            cells = new double[(rows + 2) * width];
            next = new double[cells.length];
            for (int row = 0; row < rows; row++) {
                for (int column = 0; column < columns; column++) {
                    boolean hot = Math.hypot(top + row - 0.4 * SIDE, left + column - 0.55 * SIDE) < 0.25 * SIDE;
                    cells[(row + 1) * width + column + 1] = hot ? 100 : 0;
                }
            }
        }

        /** A view of the cells that starts at this one. */
        DoubleBuffer from(int row, int column) {
            return MPI.slice(cells, row * width + column);
        }

        void step() {
            for (int row = 1; row <= rows; row++) {
                for (int i = row * width + 1; i <= row * width + columns; i++) {
                    next[i] = 0.2 * (cells[i] + cells[i - 1] + cells[i + 1] + cells[i - width] + cells[i + width]);
                }
            }
            double[] old = cells;
            cells = next;
            next = old;
        }
    }
}
