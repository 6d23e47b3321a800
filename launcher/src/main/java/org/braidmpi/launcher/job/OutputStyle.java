package org.braidmpi.launcher.job;

import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import org.braidmpi.launcher.options.Option;
import org.braidmpi.launcher.options.Options;

/**
 * How the ranks' output is labelled and where it is kept.
 *
 * @param folder where each rank's files go, or empty
 */
public record OutputStyle(boolean tag, boolean rankOnly, boolean timestamp, String folder, boolean console) {
    public static OutputStyle of(Options options) {
        String folder = options.text(Option.OUTPUT_FILENAME, "");
        boolean console = true;
        String job = "/1";
        for (int colon; (colon = Math.max(folder.lastIndexOf(':'), folder.lastIndexOf(','))) >= 0; ) {
            String suffix = folder.substring(colon + 1);
            if (suffix.equalsIgnoreCase("nocopy")) {
                console = false;
            } else if (suffix.equalsIgnoreCase("nojobid")) {
                job = "";
            } else {
                break;
            }
            folder = folder.substring(0, colon);
        }
        return new OutputStyle(
                options.has(Option.TAG_OUTPUT),
                options.has(Option.PREPEND_RANK),
                options.has(Option.TIMESTAMP_OUTPUT),
                folder.isEmpty() ? "" : folder + job,
                console || folder.isEmpty());
    }

    byte[] label(int rank, int descriptor) {
        String time = timestamp
                ? DateTimeFormatter.ofPattern("EEE MMM ppd HH:mm:ss yyyy", Locale.US)
                        .format(LocalDateTime.now(java.time.ZoneId.systemDefault()))
                : "";
        String stream = "<" + streamName(descriptor) + ">:";
        String label = tag ? time + "[1," + rank + "]" + stream : timestamp ? time + stream : "";
        return (rankOnly ? "[" + rank + "] " + label : label).getBytes(StandardCharsets.US_ASCII);
    }

    Path file(int rank, int size, int descriptor) {
        String digits = Integer.toString(rank);
        String padded = "0".repeat(Integer.toString(size - 1).length() - digits.length()) + digits;
        return Path.of(folder, "rank." + padded, streamName(descriptor));
    }

    private static String streamName(int descriptor) {
        return descriptor == 1 ? "stdout" : "stderr";
    }
}
