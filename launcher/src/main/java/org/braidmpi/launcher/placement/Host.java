package org.braidmpi.launcher.placement;

import java.util.Locale;
import org.braidmpi.launcher.options.LaunchError;
import org.braidmpi.launcher.options.Words;

/**
 * A host and how many ranks it takes.
 *
 * @param user the login name there, or empty
 * @param port the port of its sshd, or 0
 * @param slots {@link #CORES} if it is the host's number of processors
 */
public record Host(String name, String user, int port, int slots, int maxSlots) {
    public static final int CORES = -1;
    public static final int NO_LIMIT = Integer.MAX_VALUE;

    public static Host of(String name, int slots) {
        return new Host(name, "", 0, slots, NO_LIMIT);
    }

    /** Reads {@code [user@]name[:slots]}; an IPv6 address with slots is written in brackets. */
    static Host parse(String text, int bareSlots) {
        int at = text.lastIndexOf('@');
        String user = at < 0 ? "" : checked("user name", text.substring(0, at), "._-@\\");
        String name = text.substring(at + 1);
        int slots = bareSlots;
        int colon = name.lastIndexOf(':');
        if (colon >= 0 && (colon == name.indexOf(':') || name.startsWith("]", colon - 1))) {
            slots = count("the number of slots", name.substring(colon + 1), 0);
            name = name.substring(0, colon);
        }
        if (name.startsWith("[") && name.endsWith("]")) {
            name = name.substring(1, name.length() - 1);
        }
        return new Host(checked("host name", name, "._-:%").toLowerCase(Locale.ROOT), user, 0, slots, NO_LIMIT);
    }

    static int count(String what, String digits, int least) {
        int count = Words.natural(digits);
        if (count < least) {
            throw new LaunchError(what + " is \"" + digits + "\", but must be a whole number from " + least);
        }
        return count;
    }

    /** Names go on the command line of ssh, where a leading dash would make an option. */
    static String checked(String what, String name, String punctuation) {
        boolean valid = !name.isEmpty() && name.length() <= 255 && name.charAt(0) != '-';
        for (int i = 0; i < name.length(); i++) {
            char letter = name.charAt(i);
            valid &= (letter < 128 && Character.isLetterOrDigit(letter)) || punctuation.indexOf(letter) >= 0;
        }
        if (!valid) {
            throw new LaunchError("\"" + name + "\" is not a " + what);
        }
        return name;
    }

    Host withSlots(int changed) {
        return new Host(name, user, port, changed, maxSlots);
    }

    /** With what a list inside this host's own says of it: that list's login wins, and the lower limit. */
    Host refinedBy(Host inner) {
        return new Host(
                name,
                inner.user.isEmpty() ? user : inner.user,
                inner.port == 0 ? port : inner.port,
                slots,
                Math.min(maxSlots, inner.maxSlots));
    }

    int slotsOrOne() {
        return slots == CORES ? 1 : slots;
    }

    Host withName(String changed) {
        return new Host(changed, user, port, slots, maxSlots);
    }

    /** Two mentions of one host add up, and a bare name that is repeated counts once for each mention. */
    Host plus(Host again) {
        long limit = Math.min(NO_LIMIT, (long) maxSlots + again.maxSlots);
        int sum = Math.min(Words.LARGEST_NUMBER, slotsOrOne() + again.slotsOrOne());
        return new Host(name, user.isEmpty() ? again.user : user, port == 0 ? again.port : port, sum, (int) limit);
    }
}
