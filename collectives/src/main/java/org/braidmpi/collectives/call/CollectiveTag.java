package org.braidmpi.collectives.call;

import org.braidmpi.base.CallNames;
import org.braidmpi.base.CollectiveKind;

/**
 * The 40-bit tag on all that a collective sends. Ranks that disagree about a call disagree about its tag, so none takes
 * another call's data, and the two tags name both calls.
 *
 * <pre>
 * bit 39          22  21      8  7     3  2   1   0
 *    | sequence     |  root     |  kind  | form | crossing |
 * </pre>
 *
 * The tag has the low bits of the root and of the call's number; the message's context has the number's other bits.
 * "Crossing" marks a message between the groups of an intercommunicator, whose sender's rank could otherwise be taken
 * for one of the receiver's own group.
 */
public final class CollectiveTag {
    public static final long CROSSING = 1;
    public static final int SEQUENCE_BITS = 18;
    public static final int SEQUENCE_MASK = (1 << SEQUENCE_BITS) - 1;

    private static final int FORM_SHIFT = 1;
    private static final int KIND_SHIFT = 3;
    private static final int ROOT_SHIFT = 8;
    private static final int SEQUENCE_SHIFT = 22;
    private static final int ROOT_MASK = (1 << 14) - 1;
    /** In place of a form: a message that sets up shared memory during the blocking call that the rest names. */
    private static final long SET_UP = 3 << FORM_SHIFT;

    private static final CollectiveKind[] KINDS = CollectiveKind.values();
    private static final CallForm[] FORMS = CallForm.values();

    private CollectiveTag() {}

    /** {@code root} is 0 for a collective that has none. */
    public static long of(long sequence, CollectiveKind kind, CallForm form, int root) {
        return (sequence & SEQUENCE_MASK) << SEQUENCE_SHIFT
                | (long) (root & ROOT_MASK) << ROOT_SHIFT
                | (long) kind.ordinal() << KIND_SHIFT
                | (long) form.ordinal() << FORM_SHIFT;
    }

    public static long forSetUp(long tag) {
        return tag | SET_UP;
    }

    /** How many collectives came before this one on its communicator, modulo 2^18. */
    public static int sequence(long tag) {
        return (int) (tag >>> SEQUENCE_SHIFT) & SEQUENCE_MASK;
    }

    public static CollectiveKind kind(long tag) {
        return KINDS[(int) (tag >>> KIND_SHIFT) & 31];
    }

    public static CallForm form(long tag) {
        return (tag & SET_UP) == SET_UP ? CallForm.BLOCKING : FORMS[(int) (tag >>> FORM_SHIFT) & 3];
    }

    /** The root, modulo 2^14. */
    public static int root(long tag) {
        return (int) (tag >>> ROOT_SHIFT) & ROOT_MASK;
    }

    /** Whether the tags hold one place in a communicator's order of collectives, but name different calls. */
    public static boolean conflict(long tag, long other) {
        return sequence(tag) == sequence(other)
                && (kind(tag) != kind(other) || form(tag) != form(other) || root(tag) != root(other));
    }

    /** For messages: "barrier", "iBcast with root 2" or "allReduceInit". */
    public static String describe(long tag, CallNames names) {
        String called = switch (form(tag)) {
            case BLOCKING -> names.blocking(kind(tag));
            case NONBLOCKING -> names.nonblocking(kind(tag));
            case PERSISTENT -> kind(tag).methodName(true);
        };
        return kind(tag).hasRoot() ? called + " with root " + root(tag) : called;
    }
}
