package org.braidmpi.bml;

import java.util.ArrayList;
import java.util.Collections;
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
    /** Open MPI's transports for networks that Braid reaches in other ways. */
    private static final List<String> FOREIGN = List.of("uct", "usnic", "ugni", "portals4");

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
        for (String word : wordsOf(text)) {
            String name = word.equals("vader") || word.equals("smcuda") ? "sm" : word;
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
     * Sites that run Open MPI over UCX or libfabric set {@code pml} to that, turn its own transports off, or name one
     * that Braid lacks. They mean "use the fastest network", and Braid has only its transports to do that with.
     */
    static boolean isOverruled(Settings settings) {
        String btl = settings.get(BmlSettings.BTL);
        String pml = settings.given().getOrDefault("pml", "").strip();
        List<String> words = wordsOf(btl);
        boolean otherLibrary = pml.equals("ucx") || pml.equals("cm");
        if (btl.startsWith("^")) {
            return otherLibrary || (words.contains("tcp") && words.contains("openib") && words.contains("uct"));
        }
        return (otherLibrary && btl.equals(SelfBtl.NAME)) || !Collections.disjoint(words, FOREIGN);
    }

    /** Whether the user has asked for the transport by name. */
    public static boolean names(Settings settings, String transport) {
        String btl = settings.get(BmlSettings.BTL);
        return !btl.startsWith("^") && wordsOf(btl).contains(transport);
    }

    private static List<String> wordsOf(String text) {
        List<String> words = new ArrayList<>();
        for (String word : text.substring(text.startsWith("^") ? 1 : 0).split(",")) {
            words.add(word.strip().toLowerCase(Locale.ROOT));
        }
        return words;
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
