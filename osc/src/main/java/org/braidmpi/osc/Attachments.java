package org.braidmpi.osc;

import java.util.IdentityHashMap;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.bml.progress.Progress;
import org.braidmpi.osc.remote.ExposedMemory;
import org.jspecify.annotations.Nullable;

/**
 * The memory attached to a dynamic window. Java has no addresses, so each attachment is given some. They are never
 * given again, and a gap follows each, so that a stale or overrunning access is always caught.
 */
public final class Attachments {
    private static final long FIRST_ADDRESS = 4096;
    private static final long GAP_BYTES = 64;

    private final Progress progress;
    private final ExposedMemory area;
    private final IdentityHashMap<Object, ExposedMemory.Stretch> attached = new IdentityHashMap<>();
    private long nextAddress = FIRST_ADDRESS;

    Attachments(Progress progress, ExposedMemory area) {
        this.progress = progress;
        this.area = area;
    }

    /** Opens the first {@code elements} elements of an array or buffer to the other members. */
    public void attach(@Nullable Object base, long elements) {
        WindowRequest.checkMemory(base, elements);
        if (base == null) {
            throw new MpiError(ErrorClass.BUFFER, "base is null, but must be a primitive array or an NIO buffer");
        }
        if (attached.containsKey(base)) {
            throw new MpiError(
                    ErrorClass.RMA_ATTACH, "base is already attached to this window, at the address " + address(base));
        }
        long bytes = elements * WindowRequest.widthOf(base);
        ExposedMemory.Stretch stretch = new ExposedMemory.Stretch(base, 0, nextAddress, bytes);
        nextAddress += (bytes + 2 * GAP_BYTES - 1) & -GAP_BYTES;
        attached.put(base, stretch);
        area.add(stretch);
    }

    /** When it returns, no access touches the memory any more, not even one that the program failed to complete. */
    public void detach(@Nullable Object base) {
        ExposedMemory.Stretch stretch = stretchOf(base);
        attached.remove(base);
        area.remove(stretch);
        progress.await(stretch);
    }

    /** The address of element 0. */
    public long address(@Nullable Object base) {
        return stretchOf(base).address();
    }

    private ExposedMemory.Stretch stretchOf(@Nullable Object base) {
        ExposedMemory.Stretch stretch = attached.get(base);
        if (stretch == null) {
            throw new MpiError(
                    ErrorClass.BASE, "base is not attached to this window; pass the very object that attach was given");
        }
        return stretch;
    }
}
