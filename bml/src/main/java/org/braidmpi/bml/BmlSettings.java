package org.braidmpi.bml;

import java.util.ArrayList;
import java.util.List;
import java.util.ServiceLoader;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.base.error.Unavailable;
import org.braidmpi.base.settings.Setting;
import org.braidmpi.base.settings.SettingGroup;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.bml.btl.BtlProvider;

/** Which transports are used. */
public final class BmlSettings implements SettingGroup {
    public static final Setting<String> BTL = Setting.text(
            "btl",
            "",
            "The transports to use (sm,tcp) or to leave out (^openib). Empty means all. Sends to self always work.");
    public static final Setting<Boolean> REPORT = Setting.flag(
            "btl_base_report",
            false,
            "At Finalize, print which transport each pair of ranks used, and why a better one was not.");

    @Override
    public List<Setting<?>> settings() {
        return List.of(BTL, REPORT);
    }

    @Override
    public List<String> warnings(Settings given) {
        return !BtlSelection.isOverruled(given)
                ? List.of()
                : List.of("the setting btl is \"" + given.get(BTL) + "\""
                        + (given.given().containsKey("pml")
                                ? " beside pml " + given.given().get("pml")
                                : "")
                        + ", which asks Open MPI to use another library. Braid ignores that, and picks its transports");
    }

    @Override
    public List<String> findings(Settings given) {
        List<String> lines = new ArrayList<>();
        for (BtlProvider provider : ServiceLoader.load(BtlProvider.class)) {
            try {
                List<String> details = provider.describe(given);
                lines.add(provider.name() + ": usable");
                details.forEach(detail -> lines.add("    " + detail));
            } catch (Unavailable | MpiError e) {
                lines.add(provider.name() + ": not usable: " + e.getMessage());
            }
        }
        return lines;
    }
}
