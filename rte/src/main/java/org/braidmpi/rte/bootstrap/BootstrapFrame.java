package org.braidmpi.rte.bootstrap;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;

/**
 * One message between a rank and its agent, or between an agent and the launcher.
 *
 * <pre>
 * | length of the body: 4 | kind: 4 | rank: 4 | number: 4 | body |
 * </pre>
 */
public record BootstrapFrame(Kind kind, int rank, int number, byte[] body) {
    /** Changes whenever the meaning of a frame does. */
    public static final int VERSION = 4;

    public static final int HEADER_LENGTH = 16;
    public static final int MAX_BODY = 16 << 20;

    private static final Kind[] KINDS = Kind.values();
    private static final byte[] EMPTY = new byte[0];

    /** The ordinal goes on the wire. A card is all that one rank has put. */
    public enum Kind {
        /** A rank or an agent is there; the number is its version. */
        HELLO,
        /** Turns a rank away, with the reason; the number is 1 if it may go on as a job of its own. */
        REFUSED,
        /** Gives a rank its layout and the secret. */
        WELCOME,
        BEGIN,
        /** The rank's Init is complete. The number is 1 if it may exit without Finalize. */
        READY,
        END,
        /** From a rank, with its card if that changed; from an agent, with the changed cards of its ranks. */
        BARRIER,
        /** All have entered. The number is 1 if any card changed; a rank also gets the changed cards of its host. */
        RELEASE,
        /** The rank asks for the card of the rank in the number. */
        GET,
        CARD,
        /** The rank ends the job with the status in the number and the message in the body. */
        ABORT,
        /** The rank's process has gone without Finalize. The launcher passes this on to all other ranks. */
        VANISHED,
        /** The rank's process ended with the status in the number. */
        EXITED,
        /** Gives an agent its plan. */
        LAUNCH,
        /** A piece of a file that the agent is to keep for the job. */
        FILE,
        /** Whole lines that the rank wrote to the descriptor in the number. */
        OUTPUT,
        OUTPUT_WRITTEN,
        /** Bytes for the ranks that read standard input; none at its end. */
        INPUT,
        INPUT_WRITTEN,
        /** Something for the user that does not end the job. */
        NOTICE,
        /**
         * A signal, named in the body, for an agent's ranks. From an agent: 1 if they have it, 0 if it got one itself.
         */
        SIGNAL,
        /**
         * Ends an agent's ranks, if any are left, and then the agent. After a failure the number is the milliseconds
         * that they get between SIGTERM and SIGKILL; otherwise it is -1.
         */
        STOP,
        /** The agent has cleaned its host. */
        STOPPED,
        HEARTBEAT,
        /** Asks every rank for a report of its state, with stacks if the number is 1. */
        INQUIRY,
        /** From a rank to the launcher, on the {@link ReportTopic} in the number. */
        REPORT,
        /** A question of {@code braid top}, or its answer. Between agent and launcher the rank names the viewer. */
        VIEW,
        /** Where mpirun or an agent listens, for a second path between the two. */
        SPARE_PATH,
        /** The rank has no way left to the rank in the number, for the reason in the body. */
        ACCUSE,
        /** Tells an agent to kill the rank. */
        KILL,
        /**
         * In a job that outlives its ranks: the host's ranks have ended, and the jobs that they spawned. 1 if one of
         * those succeeded.
         */
        IDLE
    }

    public static BootstrapFrame of(Kind kind, int rank, int number) {
        return new BootstrapFrame(kind, rank, number, EMPTY);
    }

    public static BootstrapFrame of(Kind kind, int rank, int number, String text) {
        return new BootstrapFrame(kind, rank, number, text.getBytes(StandardCharsets.UTF_8));
    }

    public String text() {
        return new String(body, StandardCharsets.UTF_8);
    }

    public byte[] encode() {
        ByteBuffer bytes = ByteBuffer.allocate(HEADER_LENGTH + body.length);
        return bytes.putInt(body.length)
                .putInt(kind.ordinal())
                .putInt(rank)
                .putInt(number)
                .put(body)
                .array();
    }

    /** A frame whose body is yet to be filled in. */
    public static BootstrapFrame ofHeader(ByteBuffer header) throws IOException {
        int length = header.getInt(0);
        int kind = header.getInt(4);
        if (length < 0 || length > MAX_BODY || kind < 0 || kind >= KINDS.length) {
            throw new IOException("a damaged frame arrived, of kind " + kind + " and " + length + " bytes");
        }
        return new BootstrapFrame(KINDS[kind], header.getInt(8), header.getInt(12), new byte[length]);
    }
}
