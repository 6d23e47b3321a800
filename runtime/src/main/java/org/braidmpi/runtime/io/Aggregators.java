package org.braidmpi.runtime.io;

import java.nio.ByteBuffer;
import java.util.Objects;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.datatype.type.Type;
import org.braidmpi.datatype.type.TypeCodec;
import org.jspecify.annotations.Nullable;

/**
 * The ranks that do the reading and writing of merged accesses. Each learns every rank's view once, after which data
 * needs no lists of offsets. A file makes a new one of these whenever its views or hints change.
 */
final class Aggregators {
    private final FileGroup group;
    private final Hints hints;
    private final byte @Nullable [] form;
    private @Nullable FileLayout[] views = new FileLayout[0];
    private byte[][] forms = new byte[0][];
    private boolean shared;

    Aggregators(FileGroup group, Hints hints, FileLayout own) {
        this.group = group;
        this.hints = hints;
        form = hints.aggregators() == 0 || group.size() == 1 ? null : formOf(own.filetype());
    }

    private static byte @Nullable [] formOf(Type filetype) {
        try {
            return TypeCodec.encode(filetype);
        } catch (MpiError tooIntricate) {
            return null;
        }
    }

    /** The wire form of this rank's filetype, or null if its accesses are not to be merged. */
    byte @Nullable [] form() {
        return form;
    }

    int count() {
        return hints.aggregators();
    }

    int chunkBytes() {
        return hints.chunkBytes();
    }

    /** They are spread evenly over the ranks, and so over the hosts. */
    int rank(int index) {
        return (int) ((long) index * group.size() / count());
    }

    /** This rank's index among them, or -1. */
    int ownIndex() {
        int index = (int) (((long) group.rank() * count() + group.size() - 1) / group.size());
        return index < count() && rank(index) == group.rank() ? index : -1;
    }

    /** Starts to tell them every rank's view, unless they know. */
    void shareViews(AccessExtents extents, StepSequence operation) {
        if (shared) {
            return;
        }
        shared = true;
        if (ownIndex() >= 0) {
            views = new FileLayout[group.size()];
            forms = new byte[group.size()][];
            for (int rank = 0; rank < forms.length; rank++) {
                byte[] theirs = new byte[extents.formBytes(rank)];
                forms[rank] = theirs;
                operation.expect(group.startMove(false, rank, cursor -> cursor.bindBytes(theirs, 0, theirs.length)));
            }
        }
        byte[] own = Objects.requireNonNull(form);
        for (int index = 0; index < count(); index++) {
            operation.expect(group.startMove(true, rank(index), cursor -> cursor.bindBytes(own, 0, own.length)));
        }
    }

    /** For an aggregator, once the views are shared. */
    FileLayout viewOf(int rank, AccessExtents extents) {
        FileLayout view = views[rank];
        if (view == null) {
            view = new FileLayout(
                    extents.displacement(rank), Type.BYTE, TypeCodec.decode(ByteBuffer.wrap(forms[rank])), false);
            views[rank] = view;
        }
        return view;
    }
}
