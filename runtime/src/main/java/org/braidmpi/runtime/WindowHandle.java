package org.braidmpi.runtime;

import java.util.LinkedHashMap;
import java.util.Map;
import org.braidmpi.core.error.ErrorClass;
import org.braidmpi.core.error.MpiError;
import org.braidmpi.rma.Window;
import org.braidmpi.rma.WindowRequest;
import org.braidmpi.rma.Windows;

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

    private WindowHandle(Rank rank, WindowMembers members, Window window) {
        this.rank = rank;
        this.members = members;
        this.window = window;
    }

    /** Collective. */
    public static WindowHandle open(Communicator comm, WindowRequest request, Map<String, String> hints) {
        if (comm.isInter()) {
            throw new MpiError(ErrorClass.COMM, "comm is an intercommunicator, but a window needs one group; merge it");
        }
        Windows windows = comm.rank().windows();
        WindowMembers members = new WindowMembers(comm);
        try {
            WindowHandle handle = new WindowHandle(comm.rank(), members, windows.open(members, request));
            handle.hints.put(NO_LOCKS, "false");
            handle.addHints(hints);
            return handle;
        } catch (MpiError e) {
            members.release();
            throw e;
        }
    }

    public Window window() {
        return window;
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
    public int[] ranksOf(Group group) {
        int[] ranks = new int[group.size()];
        for (int i = 0; i < ranks.length; i++) {
            ranks[i] = group().rankOf(group.peer(i));
            if (ranks[i] == Group.UNDEFINED) {
                throw new MpiError(
                        ErrorClass.GROUP,
                        "member " + i + " of group is " + rank.bml().peers().describe(group.peer(i))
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
