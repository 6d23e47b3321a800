package org.braidmpi.bml;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.bml.btl.BtlProvider;

/** The value of {@code --mca btl}: {@code a,b} for only these, {@code ^a,b} for all but these. */
public final class BtlSelection {
    private final Set<String> names = new LinkedHashSet<>();
    private final boolean excluding;

    /** Throws if the text mixes both forms or includes a transport that does not exist. */
    public BtlSelection(Settings settings, List<BtlProvider> providers) {
        String text = isOverruled(settings) ? "" : settings.get(BmlSettings.BTL);
        excluding = text.isEmpty() || text.startsWith("^");
        List<String> known = new ArrayList<>(List.of(SelfBtl.NAME));
        for (BtlProvider provider : providers) {
            known.add(provider.name());
        }
        for (String word : text.substring(text.startsWith("^") ? 1 : 0).split(",")) {
            String name = word.strip().toLowerCase(Locale.ROOT);
            name = name.equals("vader") || name.equals("smcuda") ? "sm" : name;
            if (name.contains("^")) {
                throw invalid(text, "^ may stand only once, at the start, and then leaves out every name");
            } else if (!excluding && !name.isEmpty() && !known.contains(name)) {
                throw invalid(
                        text, "there is no transport \"" + name + "\"; the choices are " + String.join(", ", known));
            } else if (!name.isEmpty() && !name.equals(SelfBtl.NAME)) {
                names.add(name);
            }
        }
    }

    /**
     * Sites that run Open MPI over UCX or libfabric set {@code pml} to that, and turn its own transports off. They mean
     * "use the fastest network", and Braid has only its transports to do that with.
     */
    static boolean isOverruled(Settings settings) {
        String btl = settings.get(BmlSettings.BTL);
        String pml = settings.given().getOrDefault("pml", "").strip();
        return (pml.equals("ucx") || pml.equals("cm")) && (btl.startsWith("^") || btl.equals(SelfBtl.NAME));
    }

    public boolean allows(String name) {
        return names.contains(name) != excluding;
    }

    /** Whether the user asked for some transport by name. */
    boolean isDemand() {
        return !excluding && !names.isEmpty();
    }

    private static MpiError invalid(String text, String why) {
        return new MpiError(ErrorClass.ARG, "the setting btl is \"" + text + "\", but " + why);
    }
}
