package org.braidmpi.btl.openib.queue;

import org.braidmpi.base.ffi.NativeFailure;
import org.braidmpi.btl.openib.verbs.Codes;
import org.braidmpi.rdma.BufferPool;
import org.braidmpi.rdma.RdmaTransfer;
import org.jspecify.annotations.Nullable;

/**
 * The work requests under way on one queue pair. They complete in order, so one completion retires all before it, and
 * most messages ask for none. Whatever is scarce is held only by requests that a completion will retire, so a sender
 * that was refused is always woken.
 */
public final class SendQueue {
    /** The id of the request that shows a queue pair to be drained. A send's id is negative, a receive's is not. */
    public static final long MARKER_ID = -1;

    private static final int MOST_UNSIGNALLED = 16;

    private final long qp;
    private final int qpNumber;
    private final Poster poster;
    private final CompletionQueue cq;
    private final int depth;
    private final int signalInterval;
    private final Entry[] entries;
    private long posted;
    private long retired;
    private int unsignalled;
    private int transfers;
    private boolean signalAll;
    private boolean disowned;

    private static final class Entry {
        @Nullable
        BufferPool pool;

        @Nullable
        RdmaTransfer owner;

        int opcode;
        int buffer;
        int length;
        long place;
    }

    /** The queue pair must have one slot more than {@code depth}, for the marker. */
    SendQueue(long qp, int qpNumber, int depth, Poster poster, CompletionQueue cq) {
        this.qp = qp;
        this.qpNumber = qpNumber;
        this.depth = depth;
        this.poster = poster;
        this.cq = cq;
        signalInterval = Math.min(MOST_UNSIGNALLED, depth / 2);
        entries = new Entry[Integer.highestOneBit(2 * depth - 1)];
        for (int i = 0; i < entries.length; i++) {
            entries[i] = new Entry();
        }
    }

    private int room() {
        return Math.min(depth - (int) (posted - retired), cq.sendRoom());
    }

    public boolean hasRoomForSignal() {
        return room() > 0;
    }

    /** The last slot is kept for returning credits. */
    public boolean hasRoomForMessage() {
        return room() > 1;
    }

    /** Reads and writes get half of the queue, so that no storm of them shuts out messages. */
    public boolean hasRoomForTransfer() {
        return 2 * transfers < depth && hasRoomForMessage() && cq.hasRoomForTransfer();
    }

    public boolean isEmpty() {
        return posted == retired;
    }

    /** The queue pair is halted, so its reads and writes have failed, even those whose completions say otherwise. */
    void disown() {
        disowned = true;
    }

    /** Retires every request, when the queue pair is gone. */
    void retireAll() {
        retire(Long.MAX_VALUE);
    }

    /** From now on every request asks for a completion, so that the queue empties. */
    public void signalAll() {
        signalAll = true;
    }

    /** Sends what is in the poster's staging area. */
    public void postStaged(int length) throws NativeFailure {
        poster.setStaged(length);
        post(Codes.WR_SEND, Codes.SEND_INLINE, false);
    }

    /** Sends a buffer, which goes back to its pool when the send is over. */
    public void postBuffer(BufferPool pool, int buffer, int length, boolean awaited) throws NativeFailure {
        poster.setLocal(pool.slab().address(buffer), length, (int) pool.slab().key());
        Entry entry = post(Codes.WR_SEND, 0, awaited || pool.isLow());
        entry.pool = pool;
        entry.buffer = buffer;
    }

    /** Sends a message with no bytes, which therefore needs no buffer on any device. */
    public void postSignal(int immediate, boolean awaited) throws NativeFailure {
        poster.setOnlyImmediate(immediate);
        post(Codes.WR_SEND_WITH_IMM, 0, awaited);
    }

    /** Names the peer's memory for the next read or write. */
    public void aimAt(long address, int key) {
        poster.setRemote(address, key);
    }

    /** Reads into, or writes from, registered memory. */
    public void postTransfer(int opcode, long address, int length, int key, RdmaTransfer owner) throws NativeFailure {
        poster.setLocal(address, length, key);
        own(post(opcode, 0, true), owner, opcode, length);
    }

    /** Reads into, or writes from, a buffer of a pool. */
    public void postTransfer(int opcode, BufferPool pool, int buffer, int length, RdmaTransfer owner)
            throws NativeFailure {
        poster.setLocal(pool.slab().address(buffer), length, (int) pool.slab().key());
        Entry entry = post(opcode, 0, true);
        entry.pool = pool;
        entry.buffer = buffer;
        own(entry, owner, opcode, length);
    }

    /** Writes what is in the poster's staging area. */
    public void postStagedWrite(int length, RdmaTransfer owner) throws NativeFailure {
        poster.setStaged(length);
        own(post(Codes.WR_RDMA_WRITE, Codes.SEND_INLINE, true), owner, Codes.WR_RDMA_WRITE, length);
    }

    private void own(Entry entry, RdmaTransfer owner, int opcode, int length) {
        entry.owner = owner;
        entry.opcode = opcode;
        entry.place = owner.posted();
        entry.length = length;
        transfers++;
    }

    private Entry post(int opcode, int flags, boolean awaited) throws NativeFailure {
        boolean signalled = awaited || signalAll || unsignalled + 1 >= signalInterval || cq.isLow();
        poster.post(qp, qpNumber, Long.MIN_VALUE | posted, opcode, signalled ? flags | Codes.SEND_SIGNALED : flags);
        unsignalled = signalled ? 0 : unsignalled + 1;
        cq.sendPosted();
        return entries[(int) posted++ & (entries.length - 1)];
    }

    void postMarker() throws NativeFailure {
        poster.setOnlyImmediate(0);
        poster.post(qp, qpNumber, MARKER_ID, Codes.WR_SEND, Codes.SEND_SIGNALED);
    }

    /** For messages: what kind of request has this id. */
    public String describe(long id) {
        Entry entry = entries[(int) id & (entries.length - 1)];
        if (entry.owner == null) {
            return "a send";
        }
        return (entry.opcode == Codes.WR_RDMA_READ ? "a read of " : "a write of ") + entry.length + " bytes";
    }

    /** Retires the request with this id, and all before it. */
    public void retire(long id) {
        long last = Math.min(id & Long.MAX_VALUE, posted - 1);
        while (retired <= last) {
            Entry entry = entries[(int) retired++ & (entries.length - 1)];
            cq.sendRetired();
            BufferPool pool = entry.pool;
            RdmaTransfer owner = entry.owner;
            int buffer = entry.buffer;
            if (owner != null) {
                entry.owner = null;
                transfers--;
                if (!disowned) {
                    if (pool != null && !owner.isWriting()) {
                        owner.copyIn(
                                entry.place, pool.slab().region(), pool.slab().offset(buffer), entry.length);
                    }
                    owner.onChunkDone();
                }
            }
            if (pool != null) {
                entry.pool = null;
                pool.give(buffer);
            }
        }
    }
}
