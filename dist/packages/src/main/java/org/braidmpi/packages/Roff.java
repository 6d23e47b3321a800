package org.braidmpi.packages;

import java.util.Locale;
import org.braidmpi.launcher.jvm.Installation;

/** One man page in the making. Callers give plain text. */
final class Roff {
    private final StringBuilder page = new StringBuilder();

    Roff(String name, int section, String summary) {
        page.append(".TH %s %s \"\" \"Braid %s\" \"Braid manual\"\n.nh\n.ad l\n"
                .formatted(name.toUpperCase(Locale.ROOT), section, Installation.version()));
        section("NAME").line(name + " - " + summary);
    }

    Roff section(String title) {
        return macro(".SH", title);
    }

    Roff subsection(String title) {
        return macro(".SS", title);
    }

    Roff paragraph(String text) {
        page.append(".PP\n");
        return line(text);
    }

    /** Text that keeps its line breaks. */
    Roff verbatim(String text) {
        page.append(".PP\n.nf\n");
        text.lines().forEach(this::line);
        page.append(".fi\n");
        return this;
    }

    Roff entry(String term, String meaning) {
        page.append(".TP\n\\fB").append(escape(term.strip())).append("\\fR\n");
        return line(meaning);
    }

    String finish(String related) {
        section("SEE ALSO").line(related + ", and the manual in docs/ beside bin/.");
        return page.toString();
    }

    private Roff macro(String name, String argument) {
        page.append(name).append(' ').append(escape(argument)).append('\n');
        return this;
    }

    private Roff line(String text) {
        String escaped = escape(text.stripTrailing());
        page.append(escaped.startsWith(".") ? "\\&" : "").append(escaped).append('\n');
        return this;
    }

    /** Dashes and quotes must stay the ones that a shell reads, and groff takes no UTF-8. */
    private static String escape(String text) {
        StringBuilder escaped = new StringBuilder();
        text.codePoints()
                .forEach(letter -> escaped.append(
                        switch (letter) {
                            case '\\' -> "\\e";
                            case '-' -> "\\-";
                            case '\'' -> "\\(aq";
                            case '`' -> "\\(ga";
                            case '~' -> "\\(ti";
                            case '^' -> "\\(ha";
                            default -> letter < 128 ? Character.toString(letter) : "\\[u%04X]".formatted(letter);
                        }));
        return escaped.toString();
    }
}
