package org.braidmpi.runtime.window;

import java.util.Map;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.osc.Flavor;
import org.braidmpi.osc.WindowRequest;
import org.braidmpi.osc.Windows;
import org.braidmpi.runtime.comm.Communicator;
import org.braidmpi.runtime.comm.RankPart;
import org.braidmpi.runtime.survival.Survival;
import org.jspecify.annotations.Nullable;

/** Makes the windows of one rank. */
public final class OpenWindows implements RankPart {
    private final Windows windows;
    private final Survival survival;

    public OpenWindows(Windows windows, Survival survival) {
        this.survival = survival;
        this.windows = windows;
    }

    /** Collective: a window over the program's own memory. Sizes count its elements. */
    public WindowHandle create(
            Communicator comm, @Nullable Object base, long size, long unit, Map<String, String> hints) {
        return open(comm, new WindowRequest(Flavor.CREATED, base, size, unit), hints);
    }

    /** Collective: a window over new memory. Sizes count elements like those of {@code sample}, or else bytes. */
    public WindowHandle allocate(
            Communicator comm,
            boolean shared,
            @Nullable Object sample,
            long size,
            long unit,
            Map<String, String> hints) {
        return open(comm, new WindowRequest(shared ? Flavor.SHARED : Flavor.ALLOCATED, sample, size, unit), hints);
    }

    /** Collective: a window to which memory is attached later. */
    public WindowHandle createDynamic(Communicator comm, Map<String, String> hints) {
        return open(comm, new WindowRequest(Flavor.DYNAMIC, null, 0, 1), hints);
    }

    private WindowHandle open(Communicator comm, WindowRequest request, Map<String, String> hints) {
        if (comm.isInter()) {
            throw new MpiError(ErrorClass.COMM, "comm is an intercommunicator, but a window needs one group; merge it");
        }
        WindowMembers members = new WindowMembers(comm, survival);
        try {
            return new WindowHandle(comm.rank(), members, windows.open(members, request), hints);
        } catch (MpiError e) {
            members.release();
            throw e;
        } finally {
            comm.setUnfinishedChild(null);
        }
    }

    @Override
    public long accessedBytes() {
        return windows.accessedBytes();
    }
}
