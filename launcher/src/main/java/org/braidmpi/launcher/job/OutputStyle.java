package org.braidmpi.launcher.job;

import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.braidmpi.launcher.options.Option;
import org.braidmpi.launcher.options.Options;
import org.jspecify.annotations.Nullable;

/**
 * How the ranks' output is labelled and where it is kept.
 *
 * @param folder where each rank's files go, or empty
 * @param patterns Hydra's names for the files that take standard output and error in place of the console, or empty
 */
public record OutputStyle(
        boolean tag, boolean rankOnly, boolean timestamp, String folder, boolean console, List<String> patterns) {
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
                console || folder.isEmpty(),
                List.of(pattern(options, Option.OUTPUT_PATTERN), pattern(options, Option.ERROR_PATTERN)));
    }

    private static String pattern(Options options, Option option) {
        Options.Given given = options.last(option);
        if (given != null && given.value().replaceAll("%[rhg%]", "").contains("%")) {
            throw given.invalid("a file name in which % is followed only by r, h, g or %");
        }
        return options.text(option, "");
    }

    boolean shows(int descriptor) {
        return console && patterns.get(descriptor - 1).isEmpty();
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

    /** The file that keeps a stream of a rank, if any does. */
    @Nullable
    Path file(int rank, List<String> hostOfRank, int descriptor) {
        String pattern = patterns.get(descriptor - 1);
        if (!pattern.isEmpty()) {
            Map<String, String> values = Map.of("%r", "" + rank, "%h", hostOfRank.get(rank), "%g", "0", "%%", "%");
            return Path.of(Pattern.compile("%.")
                    .matcher(pattern)
                    .replaceAll(field -> Matcher.quoteReplacement(Objects.requireNonNull(values.get(field.group())))));
        } else if (folder.isEmpty()) {
            return null;
        }
        String digits = Integer.toString(rank);
        String padded = "0".repeat(Integer.toString(hostOfRank.size() - 1).length() - digits.length()) + digits;
        return Path.of(folder, "rank." + padded, streamName(descriptor));
    }

    private static String streamName(int descriptor) {
        return descriptor == 1 ? "stdout" : "stderr";
    }
}
