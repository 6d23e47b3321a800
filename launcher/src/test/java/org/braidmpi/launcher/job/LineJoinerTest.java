package org.braidmpi.launcher.job;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.braidmpi.testing.Seed;
import org.junit.jupiter.api.Test;

class LineJoinerTest {
    private final ByteArrayOutputStream out = new ByteArrayOutputStream();
    private final LineJoiner lines = new LineJoiner(
            new OutputStyle(false, true, false, "", true, List.of("", "")), out, new ByteArrayOutputStream());

    private void write(int rank, String text, long now) throws IOException {
        lines.add(rank, 1, text.getBytes(StandardCharsets.UTF_8), now);
    }

    private String shown() {
        return out.toString(StandardCharsets.UTF_8);
    }

    @Test
    void linesThatAreWrittenInPiecesWithPausesComeOutWhole() throws IOException {
        Random random = Seed.random();
        List<String> expected = new ArrayList<>();
        long now = 0;
        for (int round = 0; round < 200; round++) {
            List<Integer> writers = new ArrayList<>(List.of(0, 0, 0, 1, 1, 1, 2, 2, 2));
            Collections.shuffle(writers, random);
            int[] written = new int[3];
            for (int rank : writers) {
                now += random.nextInt(300);
                lines.show(now);
                write(rank, ++written[rank] < 3 ? "r" + rank : "-" + round + "\n", now);
            }
            for (int rank = 0; rank < 3; rank++) {
                expected.add("[" + rank + "] r" + rank + "r" + rank + "-" + round);
            }
        }
        lines.finish();
        assertEquals(
                expected.stream().sorted().toList(), shown().lines().sorted().toList());
    }

    @Test
    void aPromptHoldsOtherRanksBackOnlyForAWhile() throws IOException {
        write(0, "n? ", 0);
        lines.show(LineJoiner.SHOW_UNFINISHED);
        write(1, "news\n", 1000);
        assertEquals("[0] n? ", shown());
        lines.show(1000 + LineJoiner.LONGEST_HOLD);
        assertEquals("[0] n? \n[1] news\n", shown());
    }

    @Test
    void lastWordsWithoutANewlineStayApart() throws IOException {
        write(0, "a", 0);
        write(1, "b", 0);
        lines.finish();
        assertEquals("[0] a\n[1] b", shown());
    }

    @Test
    void aVeryLongLineIsNotKeptWhole() throws IOException {
        for (int i = 0; i < 2 * LineJoiner.MOST_HELD_BYTES; i += 1 << 16) {
            write(0, "x".repeat(1 << 16), 0);
        }
        assertEquals(4 + 2 * LineJoiner.MOST_HELD_BYTES, out.size());
    }
}
