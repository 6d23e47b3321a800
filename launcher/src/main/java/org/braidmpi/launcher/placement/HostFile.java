package org.braidmpi.launcher.placement;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.braidmpi.launcher.options.LaunchError;
import org.braidmpi.launcher.options.TextLine;
import org.braidmpi.launcher.options.Words;

/** Host files in the forms of Open MPI, Hydra and MPJ Express. They differ only in what a bare name means. */
public final class HostFile {
    private HostFile() {}

    /** One host for each line, repeats included. */
    public static List<Host> read(String file, int bareSlots) {
        List<Host> hosts = parse(TextLine.read("host file", file), bareSlots);
        if (hosts.isEmpty()) {
            throw new LaunchError("the host file " + file + " names no host");
        }
        return hosts;
    }

    public static List<Host> parse(List<TextLine> lines, int bareSlots) {
        List<Host> hosts = new ArrayList<>();
        for (TextLine line : withoutComments(lines)) {
            try {
                hosts.add(parseLine(line.text(), bareSlots));
            } catch (LaunchError e) {
                throw line.invalid(e.getMessage());
            }
        }
        return hosts;
    }

    private static Host parseLine(String text, int bareSlots) {
        String[] words = text.replaceAll("\\s+", " ")
                .replaceAll(" ?= ?", "=")
                .replaceAll(" ?: ?(?=\\d+( |$))", ":")
                .split(" ");
        Host host = Host.parse(words[0], Host.CORES);
        int slots = host.slots();
        int maxSlots = Host.NO_LIMIT;
        int port = 0;
        String user = host.user();
        for (int i = 1; i < words.length; i++) {
            int equals = words[i].indexOf('=');
            String key = words[i].substring(0, Math.max(equals, 0))
                    .toLowerCase(Locale.ROOT)
                    .replace('-', '_');
            String value = words[i].substring(equals + 1);
            switch (key) {
                case "slots", "cpu", "count" -> {
                    if (slots != Host.CORES) {
                        throw new LaunchError("the number of slots is given twice");
                    }
                    slots = Host.count(key, value, 0);
                }
                case "max_slots", "slots_max", "max_cpu", "max_count" -> maxSlots = Host.count(key, value, 0);
                case "port" -> port = port(value);
                case "user", "username", "user_name" -> user = Host.checked("user name", value, "._-@\\");
                case "binding", "ifhn" ->
                    throw new LaunchError(
                            key + "= is not supported; use " + (key.equals("ifhn") ? "-iface" : "--bind-to"));
                default ->
                    throw new LaunchError("\"" + words[i] + "\" is none of slots=N, max_slots=N, port=N and user=NAME");
            }
        }
        if (slots > maxSlots) {
            throw new LaunchError("slots is " + slots + ", which is more than max_slots");
        }
        if (slots == Host.CORES) {
            slots = maxSlots == Host.NO_LIMIT ? bareSlots : maxSlots;
        }
        return new Host(host.name(), user, port, slots, maxSlots);
    }

    private static int port(String digits) {
        int port = Words.natural(digits);
        if (port < 1 || port > 65_535) {
            throw new LaunchError("port is \"" + digits + "\", but must be a whole number from 1 to 65535");
        }
        return port;
    }

    /** No name holds a # or a slash, so they start a comment anywhere. Open MPI allows those of C too. */
    private static List<TextLine> withoutComments(List<TextLine> lines) {
        List<TextLine> kept = new ArrayList<>();
        TextLine opened = null;
        for (TextLine line : lines) {
            StringBuilder text = new StringBuilder();
            String rest = line.text();
            for (int i = 0; i < rest.length(); i++) {
                if (rest.startsWith(opened == null ? "/*" : "*/", i)) {
                    opened = opened == null ? line : null;
                    text.append(' ');
                    i++;
                } else if (opened == null && (rest.startsWith("//", i) || rest.charAt(i) == '#')) {
                    break;
                } else if (opened == null) {
                    text.append(rest.charAt(i));
                }
            }
            if (!text.toString().isBlank()) {
                kept.add(line.withText(text.toString().strip()));
            }
        }
        if (opened != null) {
            throw opened.invalid("the comment is never closed");
        }
        return kept;
    }
}
