package org.braidmpi.launcher.job;

import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Joins the pieces that ranks write into lines that never mix. A line that stays unfinished, such as a prompt, is shown
 * after a moment, and the lines of other ranks then wait for its end, within bounds. Times are in milliseconds.
 */
final class LineJoiner {
    static final int SHOW_UNFINISHED = 200;
    static final int LONGEST_HOLD = 5000;
    static final int MOST_HELD_BYTES = 8 << 20;

    /** The rank of the launcher's own lines. */
    static final int LAUNCHER = -1;

    private final OutputStyle style;
    private final List<OutputStream> streams;
    private final Map<Integer, Source> sources = new HashMap<>();

    /** The sources that have bytes to show, the one that has waited longest first. */
    private final Set<Source> waiting = new LinkedHashSet<>();

    /** For each stream, the source whose line it ends in the middle of. */
    private final Map<Integer, Source> unfinished = new HashMap<>();

    private long heldBytes;

    LineJoiner(OutputStyle style, OutputStream out, OutputStream err) {
        this.style = style;
        this.streams = List.of(out, err);
    }

    /** No bytes mean the end of that stream of the rank. */
    void add(int rank, int descriptor, byte[] bytes, long now) throws IOException {
        Source source = sources.computeIfAbsent(2 * rank + descriptor, key -> new Source(rank, descriptor));
        source.ended = bytes.length == 0;
        source.lastWrite = now;
        if (bytes.length > 0 && waiting.add(source)) {
            source.waitingSince = now;
        }
        source.append(bytes);
        heldBytes += bytes.length;
        show(now);
    }

    /** Writes what may be shown by now. */
    void show(long now) throws IOException {
        for (boolean progress = true; progress; ) {
            progress = false;
            for (Source source : List.copyOf(waiting)) {
                boolean overflow = heldBytes > MOST_HELD_BYTES;
                if (mustWait(source) && !overflow && now - source.waitingSince < LONGEST_HOLD) {
                    continue;
                }
                boolean continues = source.equals(unfinished.get(source.descriptor));
                int count = source.wholeLines;
                if (count == 0
                        && (source.ended
                                || continues
                                || source.length > MOST_HELD_BYTES / 2
                                || overflow
                                || now - source.lastWrite >= SHOW_UNFINISHED)) {
                    // Breaking another rank's line is worth it for a whole line only.
                    count = mustWait(source) && !overflow ? 0 : source.length;
                }
                if (count > 0) {
                    write(source, count, now);
                    progress = true;
                }
            }
        }
    }

    void finish() throws IOException {
        for (Source source : sources.values()) {
            source.ended = true;
        }
        show(0);
    }

    /** Ends the unfinished lines, so that the launcher's next one stands alone where both streams lead to one place. */
    void endLines() throws IOException {
        for (int descriptor = 1; descriptor <= 2; descriptor++) {
            if (unfinished.remove(descriptor) != null) {
                streams.get(descriptor - 1).write('\n');
                streams.get(descriptor - 1).flush();
            }
        }
    }

    private boolean mustWait(Source source) {
        if (source.equals(unfinished.get(source.descriptor))) {
            return false;
        }
        for (Source other : unfinished.values()) {
            if (other.rank != source.rank && (!other.ended || other.length > 0)) {
                return true;
            }
        }
        return false;
    }

    private void write(Source source, int count, long now) throws IOException {
        if (source.rank == LAUNCHER) {
            endLines();
        }
        OutputStream stream = streams.get(source.descriptor - 1);
        // Both streams may lead to one terminal or file, so only one of them has anything buffered.
        streams.get(2 - source.descriptor).flush();
        Source before = unfinished.remove(source.descriptor);
        if (before != null && !before.equals(source)) {
            stream.write('\n');
        }
        byte[] label = source.rank == LAUNCHER ? new byte[0] : style.label(source.rank, source.descriptor);
        for (int start = 0; start < count; ) {
            int end = label.length == 0 ? count : source.lineEnd(start, count);
            if (start > 0 || !source.equals(before)) {
                stream.write(label);
            }
            stream.write(source.bytes, start, end - start);
            start = end;
        }
        if (source.bytes[count - 1] != '\n') {
            unfinished.put(source.descriptor, source);
        }
        source.drop(count);
        source.waitingSince = now;
        heldBytes -= count;
        if (source.length == 0) {
            waiting.remove(source);
        }
    }

    /** One stream of one rank, with the bytes that have not been shown. */
    private static final class Source {
        final int rank;
        final int descriptor;
        byte[] bytes = new byte[0];
        int length;
        int wholeLines;
        long lastWrite;
        long waitingSince;
        boolean ended;

        Source(int rank, int descriptor) {
            this.rank = rank;
            this.descriptor = descriptor;
        }

        void append(byte[] more) {
            if (length + more.length > bytes.length) {
                bytes = Arrays.copyOf(bytes, Math.max(2 * length, length + more.length));
            }
            System.arraycopy(more, 0, bytes, length, more.length);
            for (int i = more.length - 1; i >= 0; i--) {
                if (more[i] == '\n') {
                    wholeLines = length + i + 1;
                    break;
                }
            }
            length += more.length;
        }

        int lineEnd(int start, int limit) {
            int end = start;
            while (end < limit - 1 && bytes[end] != '\n') {
                end++;
            }
            return end + 1;
        }

        void drop(int count) {
            bytes = Arrays.copyOfRange(bytes, count, length);
            length -= count;
            wholeLines = 0;
        }
    }
}
