package org.braidmpi.launcher.top;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.braidmpi.launcher.agent.Worker;
import org.braidmpi.launcher.options.Words;

/** Draws whole screens with ANSI codes, on the alternate screen, which is given up when the JVM ends. */
final class Terminal {
    private static final String CSI = "\033[";
    private static final File DEVICE = new File("/dev/tty");

    private int width = 80;
    private int height = 24;
    private boolean open;

    /** What {@code stty -g} gave before keys were made to arrive one by one. */
    private String modes = "";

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

    /** Returns a latch that opens when the user types q. */
    synchronized CountDownLatch open() {
        open = true;
        modes = stty("-g").strip();
        Runtime.getRuntime().addShutdownHook(new Thread(this::close));
        stty("-icanon", "-echo", "min", "1");
        System.out.print(CSI + "?1049h" + CSI + "?25l");
        CountDownLatch quit = new CountDownLatch(1);
        new Worker("braid-keys") {
            @Override
            protected void work() throws IOException {
                try (InputStream keys = new FileInputStream(DEVICE)) {
                    for (int key; quit.getCount() > 0 && (key = keys.read()) >= 0; ) {
                        if (key == 'q' || key == 'Q') {
                            quit.countDown();
                        }
                    }
                }
            }
        }.start();
        return quit;
    }

    synchronized void close() {
        if (open) {
            open = false;
            System.out.print(CSI + "?25h" + CSI + "?1049l");
            System.out.flush();
            if (!modes.isEmpty()) {
                stty(modes);
            }
        }
    }

    /** Java cannot ask for the size, or hear of a change. Without stty it stays 80 by 24. */
    void measure() {
        List<String> size = Words.split(stty("size"));
        if (size.size() == 2 && size.stream().allMatch(word -> Words.natural(word) > 1)) {
            height = Words.natural(size.get(0));
            width = Words.natural(size.get(1));
        }
    }

    /** What stty printed; nothing if it is missing or failed. */
    private static String stty(String... arguments) {
        List<String> command = new ArrayList<>(List.of("stty"));
        command.addAll(List.of(arguments));
        ProcessBuilder builder =
                new ProcessBuilder(command).redirectInput(DEVICE).redirectError(ProcessBuilder.Redirect.DISCARD);
        try (InputStream out = builder.start().getInputStream()) {
            return new String(out.readAllBytes(), StandardCharsets.UTF_8);
        } catch (IOException e) {
            return "";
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
