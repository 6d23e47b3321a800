package org.braidmpi.launcher.top;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.braidmpi.launcher.options.Words;

/** Draws whole screens with ANSI codes, on the alternate screen, which is given up when the JVM ends. */
final class Terminal {
    private static final String CSI = "\033[";

    private int width = 80;
    private int height = 24;
    private boolean open;

    /** Whether standard output is a terminal that can do it. */
    static boolean isPresent() throws InterruptedException {
        if ("dumb".equals(System.getenv("TERM"))) {
            return false;
        }
        // Since Java 22 a console may exist without a terminal.
        try {
            return new ProcessBuilder("test", "-t", "1").inheritIO().start().waitFor() == 0;
        } catch (IOException e) {
            return false;
        }
    }

    synchronized void open() {
        open = true;
        Runtime.getRuntime().addShutdownHook(new Thread(this::close));
        System.out.print(CSI + "?1049h" + CSI + "?25l");
    }

    synchronized void close() {
        if (open) {
            open = false;
            System.out.print(CSI + "?25h" + CSI + "?1049l");
            System.out.flush();
        }
    }

    /** Java cannot ask for the size, or hear of a change. Without stty it stays 80 by 24. */
    void measure() throws InterruptedException {
        try {
            Process stty = new ProcessBuilder("stty", "size")
                    .redirectInput(new java.io.File("/dev/tty"))
                    .redirectError(ProcessBuilder.Redirect.DISCARD)
                    .start();
            List<String> size = Words.split(new String(stty.getInputStream().readAllBytes(), StandardCharsets.UTF_8));
            if (stty.waitFor() == 0 && size.size() == 2 && size.stream().allMatch(word -> Words.natural(word) > 1)) {
                height = Words.natural(size.get(0));
                width = Words.natural(size.get(1));
            }
        } catch (IOException e) {
            // The last size stands.
        }
    }

    int width() {
        return width;
    }

    int height() {
        return height;
    }

    /** Each line is cleared first: after a full line, some terminals would clear its last letter. */
    synchronized void draw(List<String> lines) {
        StringBuilder text = new StringBuilder();
        for (int row = 0; row < height && open; row++) {
            String line = row < lines.size() ? lines.get(row) : "";
            text.append(CSI).append(row + 1).append(";1H").append(CSI).append("2K");
            text.append(
                    line.startsWith("RANK")
                            ? CSI + "7m" + line + " ".repeat(width - line.length()) + CSI + "0m"
                            : line);
        }
        System.out.print(text);
        System.out.flush();
    }
}
