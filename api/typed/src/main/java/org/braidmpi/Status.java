package org.braidmpi;

import org.braidmpi.runtime.service.TypedMessages;

/** Who sent a message, and how long it is. A program may use one again and again, to allocate nothing. */
public final class Status extends TypedMessages.Envelope {
    private int source = Communicator.NO_RANK;
    private int tag = Communicator.ANY_TAG;
    private long count;

    /** One that is yet to be filled. */
    public Status() {}

    @Override
    protected void fill(int newSource, int newTag, long newCount) {
        source = newSource;
        tag = newTag;
        count = newCount;
    }

    /** The sender's rank. */
    public int source() {
        return source;
    }

    /** The message's tag. */
    public int tag() {
        return tag;
    }

    /** The number of elements. A probe gives -1 for records and other objects, which are counted as they are opened. */
    public long count() {
        return count;
    }

    @Override
    public String toString() {
        return "Status[source=" + source + ", tag=" + tag + ", count=" + count + "]";
    }
}
