package org.braidmpi.runtime.survival;

import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.bml.progress.Needs;
import org.braidmpi.bml.progress.Operation;
import org.braidmpi.datatype.memory.BlockPool.Block;
import org.braidmpi.datatype.pack.BufferCheck;
import org.braidmpi.datatype.pack.Cursor;
import org.braidmpi.datatype.type.Type;
import org.braidmpi.runtime.comm.Communicator;
import org.jspecify.annotations.Nullable;

/** MPI's agree, blocking or not. Its flag is valid even if it ends with an error. */
public final class FlagAgreement extends Operation implements Operation.Listener {
    private final Communicator comm;
    private final Survival survival;
    private final AgreementRun run;
    private final Cursor buffer;
    private int flag;

    /** The buffer holds one int, which {@link #recycle} replaces by the outcome. */
    FlagAgreement(Communicator comm, Survival survival, Agreements agreements, @Nullable Object flagBuffer) {
        BufferCheck.writable("flag", flagBuffer, 0, 1, Type.INT);
        this.comm = comm;
        this.survival = survival;
        buffer = new Cursor().bind(flagBuffer, 0, 1, Type.INT);
        Block word = survival.blocks().take(Integer.BYTES);
        buffer.read(word.region(), word.offset(), Integer.BYTES);
        flag = word.region().getInt(word.offset());
        survival.blocks().give(word);
        begin();
        run = agreements.start(comm, flag);
        run.whenDone(this);
    }

    @Override
    public void onDone(Operation done) {
        Agreement.Value value = run.value();
        boolean ofFirstGroup = comm.remote().contains(run.members().peer(0));
        flag = ofFirstGroup ? value.firstFlags() : value.secondFlags();
        if (value.failed()) {
            fail(new Disagreed(survival.lastDeathAmong(run.members(), value.dead()), flag));
        }
        complete();
    }

    /** On the thread that finds it done, which alone may touch a confined buffer. */
    @Override
    public void recycle() {
        Block word = survival.blocks().take(Integer.BYTES);
        word.region().putInt(word.offset(), flag);
        buffer.seek(0);
        buffer.write(word.region(), word.offset(), Integer.BYTES);
        survival.blocks().give(word);
    }

    @Override
    public void tellNeeds(Needs needs) {
        run.tellNeeds(needs);
    }

    @Override
    public String awaited() {
        return "the other ranks of " + comm + " to call agree";
    }

    /** A member has died, and not all had acknowledged that. */
    public static final class Disagreed extends MpiError {
        private static final long serialVersionUID = 1;

        private final int flag;

        Disagreed(MpiError death, int flag) {
            super(ErrorClass.PROC_FAILED, death.getMessage() + ", and not every rank had acknowledged each death");
            this.flag = flag;
        }

        public int flag() {
            return flag;
        }
    }
}
