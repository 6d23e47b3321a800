package org.braidmpi.launcher.placement;

import org.braidmpi.base.codec.FieldReader;
import org.braidmpi.base.codec.FieldWriter;

/**
 * How an agent binds its ranks.
 *
 * @param bindTo {@link Level#NODE} for no binding
 * @param spreadOver successive ranks go to successive parts of this kind
 * @param perPart how many ranks in a row go to one part
 * @param width how many parts of the kind {@code bindTo} each rank gets
 * @param cpuSet the processors that may be used, or empty for all
 * @param overload whether ranks are bound even when they must share
 */
public record Binding(Level bindTo, Level spreadOver, int perPart, int width, String cpuSet, boolean overload) {
    public static final Binding NONE = new Binding(Level.NODE, Level.NODE, 1, 1, "", false);

    public boolean binds() {
        return bindTo != Level.NODE || !cpuSet.isEmpty();
    }

    public void writeTo(FieldWriter out) {
        out.text(bindTo.name())
                .text(spreadOver.name())
                .integer(perPart)
                .integer(width)
                .text(cpuSet)
                .flag(overload);
    }

    public static Binding read(FieldReader in) {
        return new Binding(
                Level.valueOf(in.text()), Level.valueOf(in.text()), in.integer(), in.integer(), in.text(), in.flag());
    }
}
