package org.braidmpi.system.onesided;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import mpi.Comm;
import mpi.Group;
import mpi.MPI;
import mpi.MPIException;
import mpi.Op;
import mpi.Win;

/** A window of longs at every rank of the world, whatever its kind. Errors are thrown. */
final class Longs {
    private static final int SHAREABLE_BYTES = 256 << 10;

    final Win win;
    final LongBuffer own;
    final int length;
    final int rank = MPI.COMM_WORLD.getRank();
    final int size = MPI.COMM_WORLD.getSize();
    final int next = (rank + 1) % size;
    final int previous = (rank + size - 1) % size;
    final WindowKind kind;

    private final long[] addresses = new long[size];

    Longs(WindowKind kind, int length) throws MPIException {
        this.kind = kind;
        this.length = length;
        Comm world = MPI.COMM_WORLD;
        int bytes = length * Long.BYTES;
        switch (kind) {
            case ALLOCATED, SHARED -> {
                win = kind == WindowKind.SHARED
                        ? Win.allocateShared(bytes, Long.BYTES, MPI.INFO_NULL, world)
                        : Win.allocate(bytes, Long.BYTES, MPI.INFO_NULL, world);
                own = win.getBuffer().asLongBuffer();
            }
            case ARRAY -> {
                long[] array = new long[length];
                win = new Win(array, length, 1, MPI.INFO_NULL, world);
                own = LongBuffer.wrap(array);
            }
            case DYNAMIC -> {
                own = direct(bytes).asLongBuffer();
                win = new Win(MPI.INFO_NULL, world);
                win.attach(own, length);
                world.allGather(new long[] {win.getAddress(own)}, 1, MPI.LONG, addresses, 1, MPI.LONG);
            }
            default -> {
                ByteBuffer buffer = kind == WindowKind.LIBRARY_BUFFER
                        ? MPI.newByteBuffer(Math.max(bytes, SHAREABLE_BYTES))
                        : direct(bytes);
                win = new Win(buffer, bytes, Long.BYTES, MPI.INFO_NULL, world);
                own = buffer.asLongBuffer();
            }
        }
        win.setErrhandler(MPI.ERRORS_RETURN);
    }

    static ByteBuffer direct(int bytes) {
        return ByteBuffer.allocateDirect(bytes).order(ByteOrder.nativeOrder());
    }

    /** The displacement of a long at a rank. */
    long at(int target, int index) {
        return kind == WindowKind.DYNAMIC ? addresses[target] + (long) index * Long.BYTES : index;
    }

    void put(int target, int index, long value) throws MPIException {
        win.put(new long[] {value}, 1, MPI.LONG, target, at(target, index), 1, MPI.LONG);
    }

    /** Within a passive epoch. */
    long get(int target, int index) throws MPIException {
        long[] value = new long[1];
        win.get(value, 1, MPI.LONG, target, at(target, index), 1, MPI.LONG);
        win.flushLocal(target);
        return value[0];
    }

    /** Within a passive epoch. */
    long fetchAndOp(int target, int index, long value, Op op) throws MPIException {
        long[] old = new long[1];
        win.fetchAndOp(new long[] {value}, old, MPI.LONG, target, at(target, index), op);
        win.flush(target);
        return old[0];
    }

    /** Collective: zeroes the window between two checks. */
    void clear() throws MPIException {
        barrier();
        own.put(0, new long[length]);
        barrier();
    }

    void barrier() throws MPIException {
        win.sync();
        MPI.COMM_WORLD.barrier();
        win.sync();
    }

    /** How puts and gets reach a rank. */
    String pathTo(int target) {
        try {
            return win.getPath(target);
        } catch (MPIException e) {
            throw new AssertionError(e);
        }
    }

    Group group(int... ranks) throws MPIException {
        return win.getGroup().incl(ranks);
    }
}
