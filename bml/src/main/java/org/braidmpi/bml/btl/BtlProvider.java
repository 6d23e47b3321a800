package org.braidmpi.bml.btl;

import java.util.List;
import org.braidmpi.base.error.Unavailable;
import org.braidmpi.base.settings.Settings;

/** A kind of transport. Providers are found by {@link ServiceLoader}, and must be cheap to construct. */
public interface BtlProvider {
    /** The name in {@code --mca btl}. */
    String name();

    /** Opens the transport whole, or releases all that it took and says why not. */
    Btl open(BtlContext context) throws Unavailable;

    /** Whether this host seems to have a card for it. It loads nothing. */
    default boolean hostHasCard() {
        return false;
    }

    /** For {@code braid info}: lines that say what this host offers, or the reason why the transport is unusable. */
    List<String> describe(Settings settings) throws Unavailable;
}
