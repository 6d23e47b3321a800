package org.braidmpi.runtime.io;

import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.datatype.pack.Cursor;
import org.braidmpi.datatype.type.Runs;
import org.braidmpi.datatype.type.Type;
import org.jspecify.annotations.Nullable;

/**
 * The bytes of a file that one rank sees: copies of the filetype, laid end to end from the displacement. A
 * <i>position</i> counts visible bytes, and an <i>address</i> counts all the file's.
 */
record FileLayout(long displacement, Type etype, Type filetype, boolean external) {
    static final FileLayout WHOLE_FILE = new FileLayout(0, Type.BYTE, Type.BYTE, false);

    private static final long LAST_ADDRESS = 1L << 60;
    private static final int SAMPLED_PIECES = 32;

    /** Checks the arguments of setView, but for the displacement. */
    static FileLayout of(Type etype, Type filetype, @Nullable String representation) {
        boolean external = "external32".equalsIgnoreCase(representation);
        if (!external && !"native".equalsIgnoreCase(representation) && !"internal".equalsIgnoreCase(representation)) {
            throw new MpiError(
                    ErrorClass.UNSUPPORTED_DATAREP,
                    "datarep is \"" + representation + "\", but must be native, internal or external32");
        }
        if (etype.size() == 0) {
            throw new MpiError(ErrorClass.TYPE, "etype is " + etype + ", which holds no data");
        }
        if (filetype.size() % etype.size() != 0) {
            throw new MpiError(
                    ErrorClass.TYPE,
                    "filetype is " + filetype + " of " + filetype.size()
                            + " bytes, but must be made of whole etypes of " + etype.size());
        }
        if (filetype.size() > 0 && (filetype.trueLb() < 0 || filetype.extent() <= 0)) {
            throw new MpiError(
                    ErrorClass.TYPE,
                    "filetype starts at byte " + filetype.trueLb() + " and has an extent of " + filetype.extent()
                            + ", but must not start below 0 and must have a positive extent");
        }
        return new FileLayout(0, etype, filetype, external);
    }

    FileLayout at(long address) {
        if (address < 0 || address > LAST_ADDRESS) {
            throw new MpiError(ErrorClass.ARG, "disp is " + address + ", but must be from 0 to 2^60");
        }
        return new FileLayout(address, etype, filetype, external);
    }

    /** The position of an offset in etypes. */
    long position(long offset) {
        if (offset < 0 || offset > LAST_ADDRESS / etype.size()) {
            throw new MpiError(
                    ErrorClass.ARG, "offset is " + offset + ", but must be from 0 to " + LAST_ADDRESS / etype.size());
        }
        return offset * etype.size();
    }

    /** Checks that the view has these bytes. */
    void checkRange(long position, long bytes) {
        if (bytes > 0 && filetype.size() == 0) {
            throw new MpiError(
                    ErrorClass.TYPE, "the view's filetype is empty, but the call asks for " + bytes + " bytes");
        }
        if (bytes > 0 && items(position + bytes) > filetype.maxCount()) {
            throw new MpiError(ErrorClass.ARG, "offset is " + position / etype.size() + ", which lies beyond any file");
        }
    }

    /** The copies of the filetype that hold the positions below {@code end}. */
    long items(long end) {
        return (end + filetype.size() - 1) / filetype.size();
    }

    Runs runsFrom(long position) {
        Runs runs = new Runs().start(filetype, displacement);
        runs.seek(position);
        return runs;
    }

    long address(long position) {
        if (filetype.size() == 0) {
            return displacement;
        }
        checkRange(position, 1);
        return runsFrom(position).offset();
    }

    /** Whether addresses rise with positions over these bytes, as MPI asks of a view that is written. */
    boolean ascends(long position, long bytes) {
        return filetype.isAscending(items(position + bytes) - position / filetype.size());
    }

    /** An address at or below all these bytes; the lowest if they ascend. */
    long low(long position, long bytes) {
        return ascends(position, bytes)
                ? address(position)
                : displacement + position / filetype.size() * filetype.extent() + filetype.trueLb();
    }

    /** An address above all these bytes; the least such if they ascend. */
    long high(long position, long bytes) {
        return ascends(position, bytes)
                ? address(position + bytes - 1) + 1
                : displacement + filetype.highestByte(items(position + bytes));
    }

    /** Among ascending positions, the first that lies at or above an address, or else {@code to}. */
    long firstAt(long address, long from, long to) {
        long low = from;
        long high = to;
        if (low < high) {
            Runs runs = runsFrom(low);
            while (low < high) {
                long middle = (low + high) >>> 1;
                runs.seek(middle);
                if (runs.offset() < address) {
                    low = middle + 1;
                } else {
                    high = middle;
                }
            }
        }
        return low;
    }

    /** The position of the first etype that has no byte in a file of this size. */
    long end(long fileSize) {
        if (filetype.size() == 0 || fileSize <= displacement) {
            return 0;
        }
        long items = Math.min((fileSize - displacement) / filetype.extent() + 1, filetype.maxCount());
        long position = firstAt(fileSize, 0, items * filetype.size());
        return (position + etype.size() - 1) / etype.size() * etype.size();
    }

    /** The mean length of the first few runs of these bytes. */
    long typicalPiece(long position, long bytes) {
        Runs runs = runsFrom(position);
        long seen = 0;
        int pieces = 0;
        for (; pieces < SAMPLED_PIECES && seen < bytes; pieces++) {
            long length = Math.min(runs.length(), bytes - seen);
            runs.advance(length);
            seen += length;
        }
        return seen / pieces;
    }

    /** Points a cursor at some positions, in a copy of the file whose byte 0 has the address {@code base}. */
    Cursor bind(Cursor cursor, Object copy, long base, long position, long bytes) {
        return cursor.bind(copy, displacement - base, items(position + bytes), filetype)
                .narrow(position, bytes);
    }
}
