package org.braidmpi.pml;

import org.braidmpi.datatype.pack.Cursor;

/** Decides where a message goes, once its receive knows what it is. It runs inside progress, and must not throw. */
public interface Landing {
    /** It may bind {@code data} anew. See {@link MatchKey#labelled} for the label. */
    void place(int source, int tag, int label, long length, Cursor data);
}
