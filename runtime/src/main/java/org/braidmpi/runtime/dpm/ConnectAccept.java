package org.braidmpi.runtime.dpm;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.braidmpi.base.codec.FieldReader;
import org.braidmpi.base.codec.FieldWriter;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.JobFailed;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.bml.ConnectedPeers;
import org.braidmpi.collectives.call.CallForm;
import org.braidmpi.datatype.type.Type;
import org.braidmpi.rte.bootstrap.ConnectedProcess;
import org.braidmpi.rte.bootstrap.MachineIdentity;
import org.braidmpi.runtime.comm.Communicator;
import org.braidmpi.runtime.comm.Communicators;
import org.braidmpi.runtime.comm.Group;

/**
 * Two groups learn who is in the other, and how to reach them. It is collective in each group, and only their roots
 * talk across. Whatever goes wrong at a root is raised at every member of its group.
 */
public final class ConnectAccept {
    /** How often the roots talk. */
    static final int EXCHANGES = 3;

    private static final byte[] NOTHING = {};

    private final ConnectedPeers connected;
    private final Communicator comm;
    private final int root;
    private final UnaryOperator<byte[]> exchange;

    /** The members of the other group as this rank's peers, and a context that both groups have agreed on. */
    public record Outcome(Group remote, long context) {}

    /** @param exchange used at the root only: sends to the other root, and returns what that one sent */
    ConnectAccept(ConnectedPeers connected, Communicator comm, int root, UnaryOperator<byte[]> exchange) {
        this.connected = connected;
        this.comm = comm;
        this.root = root;
        this.exchange = exchange;
    }

    public Outcome hold() {
        // Ranks listen beyond loopback only if some member of either group is on another machine.
        byte[] machine = MachineIdentity.identity().getBytes(StandardCharsets.UTF_8);
        boolean wide = new FieldReader(round(machine, this::spansMachines)).flag();

        FieldWriter self = new FieldWriter();
        connected.introduceSelf(wide).writeTo(self);
        FieldReader others = new FieldReader(round(self.toBytes(), this::introduce));
        long context = others.longInteger();
        int[] peers = new int[others.integer()];
        for (int i = 0; i < peers.length; i++) {
            peers[i] = comm.rank().peers().add(ConnectedProcess.readFrom(new FieldReader(others.bytes())));
        }

        // Nobody may call a process of the other group before that process knows the caller.
        round(NOTHING, all -> exchange.apply(NOTHING));
        return new Outcome(Group.of(peers), context);
    }

    private byte[] spansMachines(List<byte[]> machines) {
        byte[] only = machines.get(0);
        for (byte[] machine : machines) {
            only = Arrays.equals(only, machine) ? only : NOTHING;
        }
        boolean same = Arrays.equals(exchange.apply(only), only) && only.length > 0;
        return new FieldWriter().flag(!same).toBytes();
    }

    private byte[] introduce(List<byte[]> members) {
        long proposed = comm.rank().newContext();
        FieldWriter ours = new FieldWriter().longInteger(proposed).integer(members.size());
        members.forEach(ours::bytes);
        ByteBuffer theirs = ByteBuffer.wrap(exchange.apply(ours.toBytes()).clone());
        return theirs.putLong(0, Math.min(proposed, theirs.getLong(0))).array();
    }

    /** The root turns the parts of all members into an answer, or an error, that all get. */
    private byte[] round(byte[] part, Function<List<byte[]>, byte[]> atRoot) {
        List<byte[]> parts = gather(part);
        FieldWriter answer = new FieldWriter();
        if (comm.ownRank() == root) {
            try {
                byte[] content = atRoot.apply(parts);
                answer.integer(-1).bytes(content);
            } catch (JobFailed e) {
                throw e;
            } catch (MpiError e) {
                answer.integer(e.errorClass().ordinal()).text(e.getMessage());
            }
        }
        FieldReader told = new FieldReader(broadcast(answer.toBytes()));
        int failure = told.integer();
        if (failure >= 0) {
            throw new MpiError(ErrorClass.values()[failure], told.text());
        }
        return told.bytes();
    }

    private List<byte[]> gather(byte[] part) {
        return List.of(Communicators.gatherBytes(comm, part, root));
    }

    private byte[] broadcast(byte[] atRoot) {
        int[] length = {atRoot.length};
        comm.rank().collectives().bcast(CallForm.BLOCKING, comm, length, 0, 1, Type.INT, root);
        byte[] bytes = comm.ownRank() == root ? atRoot : new byte[length[0]];
        comm.rank().collectives().bcast(CallForm.BLOCKING, comm, bytes, 0, bytes.length, Type.BYTE, root);
        return bytes;
    }
}
