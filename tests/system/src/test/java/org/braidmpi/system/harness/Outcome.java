package org.braidmpi.system.harness;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.charset.StandardCharsets;
import java.util.List;

/** How a run ended. {@code leftovers} names the processes and files that outlived it. */
public record Outcome(List<String> command, int status, byte[] outBytes, String err, List<String> leftovers) {
    public String out() {
        return new String(outBytes, StandardCharsets.UTF_8);
    }

    /** The lines of standard output, sorted, since ranks write in any order. */
    public List<String> sortedLines() {
        return out().lines().sorted().toList();
    }

    /** The first line of each of Braid's own messages. */
    public List<String> messages() {
        return err.lines().filter(line -> line.startsWith("braid: ")).toList();
    }

    /** Status 0, and nothing left behind. */
    public Outcome assertSucceeded() {
        return assertEnded(0);
    }

    /** This status, nothing left behind, and exactly one message of Braid's; standard error holds each of the texts. */
    public Outcome assertFailed(int expectedStatus, String... texts) {
        assertEnded(expectedStatus);
        assertEquals(1, messages().size(), this::toString);
        return assertErrHas(texts);
    }

    public Outcome assertEnded(int expectedStatus) {
        assertEquals(expectedStatus, status, this::toString);
        assertEquals(List.of(), leftovers, this::toString);
        return this;
    }

    public Outcome assertErrHas(String... texts) {
        for (String text : texts) {
            assertTrue(err.contains(text), () -> "standard error lacks \"" + text + "\"\n" + this);
        }
        return this;
    }

    @Override
    public String toString() {
        return String.join(" ", command) + "\nstatus: " + status + "\nleft behind: " + leftovers + "\nstdout:\n"
                + ends(out()) + "\nstderr:\n" + ends(err);
    }

    private static String ends(String text) {
        return text.length() <= 8000
                ? text
                : text.substring(0, 4000) + "\n...\n" + text.substring(text.length() - 4000);
    }
}
