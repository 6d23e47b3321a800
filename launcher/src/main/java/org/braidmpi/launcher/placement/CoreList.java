package org.braidmpi.launcher.placement;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.braidmpi.base.host.ThisHost;
import org.braidmpi.launcher.options.LaunchError;
import org.braidmpi.launcher.options.Words;

/**
 * Some cores, as a rank file names them: {@code 0-2,5} counts over the whole host, {@code 1:0-2} within socket 1, and
 * {@code *} is all. Semicolons join several.
 *
 * @param socket {@link #WHOLE_HOST}, or the socket within which {@code cores} counts
 * @param cores empty for all
 */
public record CoreList(int socket, BitSet cores) {
    public static final int WHOLE_HOST = -1;

    public static List<CoreList> parse(String text) {
        List<CoreList> lists = new ArrayList<>();
        for (String part : text.isEmpty() ? new String[0] : text.split(";", -1)) {
            int colon = part.indexOf(':');
            int socket = colon < 0 ? WHOLE_HOST : Words.natural(part.substring(0, colon));
            String cores = part.substring(colon + 1);
            try {
                if (cores.isEmpty() || (colon >= 0 && socket < 0)) {
                    throw new IllegalArgumentException(part);
                }
                lists.add(new CoreList(socket, cores.equals("*") ? new BitSet() : ThisHost.parseCpuList(cores)));
            } catch (IllegalArgumentException e) {
                throw new LaunchError("slot is \"" + text + "\", but must name cores as in 0-2,5 or SOCKET:0-2");
            }
        }
        return lists;
    }
}
