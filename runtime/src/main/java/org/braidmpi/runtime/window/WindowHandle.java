package org.braidmpi.runtime.window;

import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.osc.Window;
import org.braidmpi.runtime.comm.Attributes;
import org.braidmpi.runtime.comm.CallSite;
import org.braidmpi.runtime.comm.ErrorMode;
import org.braidmpi.runtime.comm.ErrorScope;
import org.braidmpi.runtime.comm.Group;
import org.braidmpi.runtime.comm.Keyvals;
import org.braidmpi.runtime.comm.Rank;

/** A window with what a dialect needs around it: its group, name, hints, attributes and its error handler. */
public final class WindowHandle implements ErrorScope {
    private static final String NO_LOCKS = "no_locks";

    private final Map<String, String> hints = new LinkedHashMap<>();
    private final Attributes attributes = new Attributes(Keyvals.Kind.WINDOW);
    private final Rank rank;
    private final WindowMembers members;
    private final Window window;
    private volatile ErrorMode errorMode = ErrorMode.FATAL;
    private volatile String name = "";
    private volatile boolean freed;

    WindowHandle(Rank rank, WindowMembers members, Window window, Map<String, String> given) {
        this.rank = rank;
        this.members = members;
        this.window = window;
        hints.put(NO_LOCKS, "false");
        addHints(given);
    }

    /** For the service layer. */
    public Window window() {
        return window;
    }

    public ByteBuffer ownBuffer() {
        return window.ownBuffer();
    }

    public ByteBuffer sharedBuffer(int member) {
        return window.sharedBuffer(member);
    }

    public void attach(Object base, int size) {
        window.attachments().attach(base, size);
    }

    public void detach(Object base) {
        window.attachments().detach(base);
    }

    public long address(Object base) {
        return window.attachments().address(base);
    }

    public void post(Group origins, int assertion) {
        window.epochs().post(ranksOf(origins), assertion);
    }

    public void start(Group targets, int assertion) {
        window.epochs().start(ranksOf(targets), assertion);
    }

    public void complete() {
        window.epochs().complete();
    }

    /** MPI's wait, or without {@code waiting} its test. Returns whether the exposure epoch is over. */
    public boolean endExposure(boolean waiting) {
        return window.epochs().endExposure(waiting);
    }

    /** "copy", "rdma" or "messages". */
    public String path(int member) {
        return window.path(member).name().toLowerCase(Locale.ROOT);
    }

    /** The bytes of this rank's part. */
    public long ownSize() {
        return window.ownSize();
    }

    /** The bytes of this rank's unit of displacement. */
    public long ownUnit() {
        return window.ownUnit();
    }

    public Group group() {
        return members.group();
    }

    /** A copy. */
    public Map<String, String> hints() {
        return new LinkedHashMap<>(hints);
    }

    public void addHints(Map<String, String> more) {
        hints.putAll(more);
        hints.put("braid_atomics", window.epochs().isDirect() ? "direct" : "message");
        window.epochs().setNoLocks(Boolean.parseBoolean(hints.get(NO_LOCKS)));
    }

    public Attributes attributes() {
        return attributes;
    }

    /** The members of a group, as ranks of the window. */
    private int[] ranksOf(Group group) {
        int[] ranks = new int[group.size()];
        for (int i = 0; i < ranks.length; i++) {
            ranks[i] = group().rankOf(group.peer(i));
            if (ranks[i] == Group.UNDEFINED) {
                throw new MpiError(
                        ErrorClass.GROUP,
                        "member " + i + " of group is " + rank.peers().describe(group.peer(i))
                                + ", which is not in the window");
            }
        }
        return ranks;
    }

    /** Collective. The window is gone if {@link #isFreed}, even when this throws the error of a last access. */
    public void free() {
        rank.failures().closeCollectively(this::freeWithOthers);
    }

    private void freeWithOthers() {
        MpiError late;
        try {
            late = window.free();
        } catch (MpiError e) {
            if (e.errorClass() != ErrorClass.RMA_SYNC || errorMode == ErrorMode.RETURN) {
                throw e;
            }
            // The error is fatal, but an exception that skipped the end of the epoch would explain it.
            rank.failures()
                    .letGo(
                            e.errorClass().code(),
                            rank.describe() + ": free: " + e.getMessage() + " ("
                                    + e.errorClass().standardName() + ")" + CallSite.here());
            return;
        }
        freed = true;
        members.release();
        if (late != null) {
            throw late;
        }
    }

    public boolean isFreed() {
        return freed;
    }

    public String name() {
        return name;
    }

    public void setName(String newName) {
        name = newName;
    }

    @Override
    public Rank rank() {
        return rank;
    }

    @Override
    public ErrorMode errorMode() {
        return errorMode;
    }

    public void setErrorMode(ErrorMode mode) {
        errorMode = mode;
    }
}
