package org.braidmpi.runtime.survival;

import java.util.BitSet;
import java.util.Objects;
import org.braidmpi.base.codec.FieldReader;
import org.braidmpi.base.codec.FieldWriter;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.bml.progress.Needs;
import org.braidmpi.bml.progress.Operation;
import org.braidmpi.runtime.comm.Group;
import org.braidmpi.runtime.survival.SurvivalMessages.MessageType;
import org.jspecify.annotations.Nullable;

/** An {@link Agreement} as something to wait for. No death and no revocation aborts it. */
final class AgreementRun extends Operation implements Agreement.Outbox {
    private final SurvivalMessages messages;
    private final long context;
    private final long number;
    private final Group members;
    private @Nullable Agreement agreement;

    AgreementRun(SurvivalMessages messages, long context, long number, Group members) {
        this.messages = messages;
        this.context = context;
        this.number = number;
        this.members = members;
    }

    void start(Agreement.Members known, Agreement.Report own, long freshContext) {
        agreement = new Agreement(known, own, freshContext, this);
        begin();
        onDeath();
    }

    void onDeath() {
        agreement().onDeath();
        completeIfDecided();
    }

    /** Damaged input causes an {@link IllegalArgumentException}. */
    void onMessage(int peer, MessageType type, FieldReader in) {
        int member = members.rankOf(peer);
        if (member < 0) {
            throw new IllegalArgumentException("it is no member");
        }
        switch (type) {
            case REPORT ->
                agreement()
                        .onReport(
                                member, new Agreement.Report(in.integer(), readSet(in), readSet(in), in.longInteger()));
            case PROPOSE -> agreement().onProposal(member, readValue(in));
            case HELD -> agreement().onHeld(member);
            default -> agreement().onCommit(readValue(in));
        }
        completeIfDecided();
    }

    private void completeIfDecided() {
        if (!isDone() && agreement().result() != null) {
            complete();
        }
    }

    private Agreement agreement() {
        return Objects.requireNonNull(agreement);
    }

    /** Once it is done. */
    Agreement.Value value() {
        return Objects.requireNonNull(agreement().result());
    }

    /** Of both groups, in the order that the sets of the value number them in. */
    Group members() {
        return members;
    }

    @Override
    public void report(int member, Agreement.Report report) {
        send(
                member,
                head(MessageType.REPORT)
                        .integer(report.flag())
                        .bytes(report.acknowledged().toByteArray())
                        .bytes(report.dead().toByteArray())
                        .longInteger(report.finishedBelow()));
    }

    @Override
    public void propose(int member, Agreement.Value value) {
        send(member, write(head(MessageType.PROPOSE), value));
    }

    @Override
    public void held(int member) {
        send(member, head(MessageType.HELD));
    }

    @Override
    public void commit(int member, Agreement.Value value) {
        send(member, write(head(MessageType.COMMIT), value));
    }

    private FieldWriter head(MessageType type) {
        return SurvivalMessages.begin(type, context).longInteger(number);
    }

    private void send(int member, FieldWriter message) {
        messages.send(members.peer(member), message);
    }

    private static FieldWriter write(FieldWriter out, Agreement.Value value) {
        out.bytes(value.dead().toByteArray()).integer(value.firstFlags()).integer(value.secondFlags());
        return out.flag(value.failed()).longInteger(value.context()).longInteger(value.finishedBelow());
    }

    private static Agreement.Value readValue(FieldReader in) {
        return new Agreement.Value(
                readSet(in), in.integer(), in.integer(), in.flag(), in.longInteger(), in.longInteger());
    }

    private static BitSet readSet(FieldReader in) {
        return BitSet.valueOf(in.bytes());
    }

    @Override
    public void tellNeeds(Needs needs) {
        needs.anyRank();
    }

    @Override
    public void abort(MpiError cause) {}
}
