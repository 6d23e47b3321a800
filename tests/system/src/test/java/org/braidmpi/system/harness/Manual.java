package org.braidmpi.system.harness;

import static org.junit.jupiter.api.Assertions.assertFalse;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import org.braidmpi.testing.Lab;

/** The README and the pages under docs/, for the tests that hold them to the product. */
public final class Manual {
    /** A fenced block, with the heading above it and the language on its fence. */
    public record Block(String heading, String language, String text) {}

    private Manual() {}

    /** Their paths from the top of the checkout. */
    public static List<String> pages() {
        return Stream.of("", "docs/", "examples/")
                .flatMap(folder -> Stream.of(
                                Lab.checkout().resolve(folder).toFile().list())
                        .filter(name -> name.endsWith(".md"))
                        .map(name -> folder + name))
                .sorted()
                .toList();
    }

    public static List<Block> blocks(String page) {
        List<Block> blocks = new ArrayList<>();
        String heading = "";
        for (Iterator<String> lines = text(page).lines().iterator(); lines.hasNext(); ) {
            String line = lines.next();
            if (line.startsWith("#")) {
                heading = line.replaceFirst("#+ ", "");
            } else if (line.strip().startsWith("```")) {
                StringBuilder text = new StringBuilder();
                for (String inner = lines.next(); !inner.strip().equals("```"); inner = lines.next()) {
                    text.append(inner).append('\n');
                }
                blocks.add(new Block(heading, line.strip().substring(3), text.toString()));
            }
        }
        return blocks;
    }

    /** The blocks in one language under a heading, of which there must be some. */
    public static List<String> blocks(String page, String heading, String language) {
        List<String> texts = blocks(page).stream()
                .filter(block ->
                        block.heading().equals(heading) && block.language().equals(language))
                .map(Block::text)
                .toList();
        assertFalse(texts.isEmpty(), page + " has no " + language + " block under " + heading);
        return texts;
    }

    /** The page without its fenced blocks. */
    public static String prose(String page) {
        return text(page).replaceAll("(?ms)^ *```.*?^ *```$", "");
    }

    private static String text(String page) {
        try {
            return Files.readString(Lab.checkout().resolve(page));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
