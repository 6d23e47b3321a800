package org.braidmpi.runtime.io;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.braidmpi.base.CollectiveKind;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.bml.progress.Operation;
import org.braidmpi.bml.progress.Progress;
import org.braidmpi.bml.progress.RankLock;
import org.braidmpi.collectives.call.CallForm;
import org.braidmpi.datatype.memory.BlockPool;
import org.braidmpi.datatype.pack.Cursor;
import org.braidmpi.datatype.reduce.Operator;
import org.braidmpi.datatype.reduce.Reduction;
import org.braidmpi.datatype.type.Type;
import org.braidmpi.pml.MatchKey;
import org.braidmpi.pml.RecvRequest;
import org.braidmpi.pml.SendRequest;
import org.braidmpi.runtime.comm.CollectiveCalls;
import org.braidmpi.runtime.comm.Communicator;
import org.braidmpi.runtime.comm.Group;
import org.braidmpi.runtime.comm.Rank;
import org.braidmpi.runtime.survival.Survival;
import org.jspecify.annotations.Nullable;

/** How the ranks that have a file open talk to each other, on a communicator that the user never sees. */
final class FileGroup {
    private static final int DATA_TAG = 0;
    private static final int PARTING_TAG = 1;

    private final Rank rank;
    private final BlockPool blocks;
    private final Communicator comm;
    private final Path path;
    private final int hosts;

    /** Collective. */
    FileGroup(Communicator parent, Path path, BlockPool blocks, Survival survival) {
        this.blocks = blocks;
        this.path = path;
        rank = parent.rank();
        comm = survival.beginChild(parent, "the file \"" + path + "\"");
        Set<Integer> nodes = new HashSet<>();
        for (int member = 0; member < size(); member++) {
            nodes.add(rank.peers().node(comm.local().peer(member)));
        }
        hosts = nodes.size();
    }

    int rank() {
        return comm.ownRank();
    }

    int size() {
        return comm.local().size();
    }

    int hosts() {
        return hosts;
    }

    Group members() {
        return comm.local();
    }

    BlockPool blocks() {
        return blocks;
    }

    /** Starts a send or a receive of the bytes to which {@code binder} points a cursor. */
    Operation startMove(boolean sending, int member, Consumer<Cursor> binder) {
        return start(sending, member, DATA_TAG, binder);
    }

    /**
     * The barrier of closing. It is made of messages, because a rank that an exception brings here may have skipped a
     * collective call, and must not be taken for having joined it.
     */
    void part() {
        if (rank() > 0) {
            signal(true, 0);
            signal(false, 0);
            return;
        }
        for (int member = 1; member < size(); member++) {
            signal(false, member);
        }
        for (int member = 1; member < size(); member++) {
            signal(true, member);
        }
    }

    private void signal(boolean sending, int member) {
        Operation signal = start(sending, member, PARTING_TAG, cursor -> cursor.bindBytes(null, 0, 0));
        rank.pointToPoint().await(signal).recycle();
    }

    private Operation start(boolean sending, int member, int tag, Consumer<Cursor> binder) {
        int peer = comm.local().peer(member);
        if (sending) {
            SendRequest send = rank.pml().newSend();
            binder.accept(send.data());
            send.start(peer, comm.context(), MatchKey.of(rank(), tag), false);
            return send;
        }
        RecvRequest receive = rank.pml().newReceive();
        binder.accept(receive.data());
        receive.start(peer, comm.context(), MatchKey.of(member, tag));
        return receive;
    }

    Operation startGather(long[] own, long[] all) {
        return rank.collectives()
                .sending(own, 0, own.length, Type.LONG)
                .receiving(all, 0, own.length, Type.LONG)
                .run(CollectiveKind.ALL_GATHER, CallForm.NONBLOCKING, comm, 0);
    }

    /** Starts to replace each value by the greatest at any rank. */
    Operation startMax(long[] values) {
        return max(CallForm.NONBLOCKING, values);
    }

    long greatest(long value) {
        long[] values = {value};
        max(CallForm.BLOCKING, values);
        return values[0];
    }

    /** Fails everywhere unless an argument has the same value everywhere. */
    void requireSame(String argument, long value) {
        long[] values = {value, ~value};
        max(CallForm.BLOCKING, values);
        if (values[0] != ~values[1]) {
            throw new MpiError(
                    ErrorClass.NOT_SAME,
                    argument + " must be the same at every rank, but is " + ~values[1] + " at one and " + values[0]
                            + " at another");
        }
    }

    /** Where ranks gave different hints, the greater value wins. */
    Hints agreeOnHints(Map<String, String> given) {
        Hints own = Hints.of(given, size(), hosts);
        long[] values = {own.aggregators(), own.chunkBytes()};
        max(CallForm.BLOCKING, values);
        return new Hints(given, (int) values[0], (int) values[1]);
    }

    /** The text that rank 0 gives. */
    String fromFirst(String text) {
        char[] letters = Arrays.copyOf(text.toCharArray(), (int) greatest(text.length()));
        rank.collectives().bcast(CallForm.BLOCKING, comm, letters, 0, letters.length, Type.CHAR, 0);
        return new String(letters);
    }

    /** Collective: runs the work where {@code here} is true, and fails everywhere if it failed anywhere. */
    void attempt(boolean here, Runnable work) {
        agree(here ? attemptAlone(work) : null);
    }

    /** Runs work on the file system, and returns its failure, if any. */
    @Nullable
    MpiError attemptAlone(Runnable work) {
        try {
            outsideLock(() -> {
                work.run();
                return 0;
            });
            return null;
        } catch (MpiError e) {
            return e;
        }
    }

    /** Collective: fails everywhere if any rank brings a failure. */
    void agree(@Nullable MpiError own) {
        long[] outcome = outcome(own);
        max(CallForm.BLOCKING, outcome);
        MpiError failure = own != null ? own : failureIn(outcome);
        if (failure != null) {
            throw failure;
        }
    }

    /** This rank's part in an agreement on whether a call failed. */
    long[] outcome(@Nullable MpiError own) {
        return new long[] {own == null ? 0 : (long) own.errorClass().code() << 32 | rank()};
    }

    /** The error to report for the greatest of all outcomes, if any. */
    @Nullable
    MpiError failureIn(long[] outcome) {
        if (outcome[0] == 0) {
            return null;
        }
        String who = rank.peers().describe(comm.local().peer((int) outcome[0]));
        return new MpiError(ErrorClass.of((int) (outcome[0] >>> 32)), "the call failed on \"" + path + "\" at " + who);
    }

    /** Lets the rank's other threads in while this one waits for the file system. */
    long outsideLock(java.util.function.LongSupplier work) {
        RankLock lock = rank.progress().lock();
        int held = lock.suspend();
        try {
            return work.getAsLong();
        } finally {
            lock.resume(held);
        }
    }

    void requireAlive() {
        Progress progress = rank.progress();
        MpiError death = progress.failures().ofContext(comm.context());
        if (death != null) {
            throw death;
        }
    }

    /** Waits for nobody. */
    void free() {
        comm.free();
    }

    private Operation max(CallForm form, long[] values) {
        Reduction max = Reduction.of(Operator.MAX, Type.LONG);
        return rank.reductions()
                .run(
                        CollectiveKind.ALL_REDUCE,
                        form,
                        comm,
                        CollectiveCalls.IN_PLACE,
                        0,
                        values,
                        0,
                        values.length,
                        null,
                        Type.LONG,
                        max,
                        0);
    }
}
