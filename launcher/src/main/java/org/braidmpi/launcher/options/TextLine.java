package org.braidmpi.launcher.options;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/** A line of a file that a person wrote, without its comment and its outer white space. */
public record TextLine(String file, int number, String original, String text) {
    private static final int LARGEST_FILE = 16 << 20;
    private static final int LONGEST_LINE = 1 << 16;
    private static final int LONGEST_QUOTE = 200;

    /** The lines that say something, however the file was saved. {@code what} names the kind of file in errors. */
    public static List<TextLine> read(String what, String file) {
        try (InputStream in = new java.io.FileInputStream(file)) {
            // Through a buffer, as the file may be a pipe, which has no size: --hostfile <(scontrol show hostnames).
            byte[] bytes = new BufferedInputStream(in).readNBytes(LARGEST_FILE + 1);
            if (bytes.length > LARGEST_FILE) {
                throw new LaunchError("the " + what + " " + file + " is larger than 16 MiB");
            }
            return parse(file, bytes);
        } catch (IOException e) {
            throw new LaunchError("cannot read the " + what + " " + e.getMessage());
        }
    }

    public static List<TextLine> parse(String file, byte[] bytes) {
        String whole = new String(bytes, charsetOf(bytes)).replace("\r\n", "\n").replace('\r', '\n');
        List<TextLine> lines = new ArrayList<>();
        int number = 0;
        for (String original : whole.split("\n")) {
            TextLine line = new TextLine(
                    file, ++number, original, withoutComment(visible(original)).strip());
            if (original.length() > LONGEST_LINE) {
                throw line.invalid("the line is longer than " + LONGEST_LINE + " characters");
            }
            if (!line.text.isEmpty()) {
                lines.add(line);
            }
        }
        return lines;
    }

    public TextLine withText(String changed) {
        return new TextLine(file, number, original, changed);
    }

    public String place() {
        return file + ", line " + number;
    }

    public LaunchError invalid(String problem) {
        String shown = visible(original).strip();
        shown = shown.length() > LONGEST_QUOTE ? shown.substring(0, LONGEST_QUOTE) + "..." : shown;
        return new LaunchError(place() + ": " + problem + ": \"" + shown.replaceAll("[\\p{Cc}&&[^\t]]", "?") + "\"");
    }

    /** Version 1 of the settings file may be UTF-16, with or without a byte-order mark, as Windows tools save it. */
    private static Charset charsetOf(byte[] bytes) {
        if (bytes.length < 2) {
            return StandardCharsets.UTF_8;
        }
        if ((bytes[0] == (byte) 0xff && bytes[1] == (byte) 0xfe) || (bytes[0] != 0 && bytes[1] == 0)) {
            return StandardCharsets.UTF_16LE;
        }
        boolean bigEndian = (bytes[0] == (byte) 0xfe && bytes[1] == (byte) 0xff) || (bytes[0] == 0 && bytes[1] != 0);
        return bigEndian ? StandardCharsets.UTF_16BE : StandardCharsets.UTF_8;
    }

    /** Drops what an editor does not show: byte-order marks, spaces of no width and DOS's end of file. */
    private static String visible(String line) {
        return line.replace("\ufeff", "")
                .replace("\u200b", "")
                .replace("\u001a", "")
                .replace('\u00a0', ' ');
    }

    /** A # starts a comment at the start of a word, outside quotes. */
    private static String withoutComment(String line) {
        char quote = 0;
        for (int i = 0; i < line.length(); i++) {
            char next = line.charAt(i);
            if (next == quote) {
                quote = 0;
            } else if (quote == 0 && (next == '"' || next == '\'') && line.indexOf(next, i + 1) > 0) {
                quote = next;
            } else if (quote == 0 && next == '#' && (i == 0 || Character.isWhitespace(line.charAt(i - 1)))) {
                return line.substring(0, i);
            }
        }
        return line;
    }
}
