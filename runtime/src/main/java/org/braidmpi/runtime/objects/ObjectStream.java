package org.braidmpi.runtime.objects;

import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Enumeration;
import java.util.List;
import java.util.function.Consumer;
import org.braidmpi.base.error.JobFailed;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.bml.progress.Condition;
import org.braidmpi.bml.progress.Needs;
import org.braidmpi.bml.progress.Operation;
import org.braidmpi.bml.route.Route;
import org.braidmpi.pml.RecvRequest;
import org.braidmpi.pml.SendRequest;
import org.braidmpi.runtime.comm.Rank;
import org.jspecify.annotations.Nullable;

/**
 * Carries an object whose serialized form is too large to hold. The blocking sender announces it once it has grown that
 * large, and then sends each part as it is written; the receiver reads the parts as they come. An empty part ends it.
 */
final class ObjectStream {
    private static final long LARGEST_HELD = Runtime.getRuntime().maxMemory() / 16;
    private static final byte[] END = {};

    private final Rank rank;
    private final long context;
    private final int[] peers;
    private final Consumer<ObjectMessage> announce;
    private final SerializedParts written = new SerializedParts(LARGEST_HELD, this::send);
    private @Nullable ObjectMessage announcement;

    /**
     * @param context that of the call, whose failure ends the stream
     * @param announce sends a message to the peers by the call's usual way, and waits until it has left
     */
    ObjectStream(Rank rank, long context, int[] peers, Consumer<ObjectMessage> announce) {
        this.context = context;
        this.rank = rank;
        this.peers = peers;
        this.announce = announce;
    }

    /** Sends the object. If it fails after at least {@code toldFromBytes} were written, the peers learn of that. */
    void send(String name, @Nullable Object value, long toldFromBytes) {
        ObjectMessage message;
        try {
            message = ObjectMessage.of(rank, name, new @Nullable Object[] {value}, written);
        } catch (JobFailed e) {
            throw e;
        } catch (MpiError e) {
            if (e.errorClass().isSurvivable()) {
                // The readers hear of the same death or revocation, and must not take the stream for complete.
                throw e;
            } else if (announcement != null) {
                send(END);
            } else if (written.size() >= toldFromBytes) {
                announce.accept(ObjectMessage.failed());
            }
            throw e;
        }
        if (announcement == null) {
            announce.accept(message);
        } else {
            message.parts.forEach(part -> send((byte[]) part));
            send(END);
        }
    }

    private void send(byte[] part) {
        insideLock(rank, () -> {
            if (announcement == null) {
                announcement = ObjectMessage.streamed(rank.newObjectMessageId());
                announce.accept(announcement);
            }
            List<Operation> sends = new ArrayList<>();
            for (int peer : peers) {
                SendRequest send = rank.pml().newSend();
                send.data().bindBytes(part, 0, part.length);
                send.start(
                        peer,
                        announcement.streamContext(),
                        ObjectTransfer.partKey(rank, rank.layout().rank()),
                        false);
                sends.add(send);
            }
            sends.forEach(send -> rank.progress().await(new InCall(send, context)));
            sends.forEach(send -> rank.pointToPoint().await(send).recycle());
        });
    }

    /** A part's send or receive. Its context is its own, so it must be told when that of its call fails. */
    private record InCall(Operation part, long context) implements Condition {
        @Override
        public boolean isDone() {
            return part.isDone();
        }

        @Override
        public @Nullable Route awaitedRoute() {
            return part.awaitedRoute();
        }

        @Override
        public void tellNeeds(Needs needs) {
            needs.communicator(context);
            part.tellNeeds(needs);
        }

        @Override
        public void abort(MpiError cause) {
            part.abort(cause);
        }
    }

    /** What the peer streams in this context. */
    @SuppressWarnings("JdkObsolete") // SequenceInputStream takes nothing else.
    static final class Reader implements Enumeration<InputStream> {
        private final Rank rank;
        private final long ofCall;
        private final int peer;
        private final long context;
        private final byte[] part = new byte[SerializedParts.PART_BYTES];
        private int length = -1;

        Reader(Rank rank, long ofCall, int peer, long context) {
            this.ofCall = ofCall;
            this.rank = rank;
            this.peer = peer;
            this.context = context;
        }

        @Override
        public boolean hasMoreElements() {
            return length != 0;
        }

        @Override
        public InputStream nextElement() {
            insideLock(rank, () -> {
                RecvRequest receive = rank.pml().newReceive();
                receive.data().bindBytes(part, 0, part.length);
                receive.start(peer, context, ObjectTransfer.partKey(rank, peer));
                rank.progress().await(new InCall(receive, ofCall));
                length = (int) rank.pointToPoint().await(receive).bytes();
                receive.recycle();
            });
            return new ByteArrayInputStream(part, 0, length);
        }

        /** Takes the parts that were not read, for which the sender waits. */
        void drain() {
            while (hasMoreElements()) {
                nextElement();
            }
        }
    }

    /** Serialization runs outside the rank's lock, and would hide an Error that struck in the middle of a message. */
    private static void insideLock(Rank rank, Runnable step) {
        rank.enter("objects");
        try {
            step.run();
        } catch (Error e) {
            rank.escaped = e;
            throw e;
        } finally {
            rank.leave();
        }
    }
}
