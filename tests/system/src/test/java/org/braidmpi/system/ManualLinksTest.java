package org.braidmpi.system;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.braidmpi.system.harness.Manual;
import org.braidmpi.testing.Lab;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Every link of the manual to a file or a heading leads somewhere. Links to other sites are not followed. */
class ManualLinksTest {
    private static final Pattern LINK = Pattern.compile("(?:]\\(|\\bsrc=\"|\\bhref=\")([^)\" ]+)");

    @ParameterizedTest
    @MethodSource("org.braidmpi.system.harness.Manual#pages")
    void linksResolve(String page) {
        List<String> broken = LINK.matcher(Manual.prose(page).replaceAll("`[^`\n]*`", "code"))
                .results()
                .map(link -> link.group(1))
                .filter(target -> !target.matches("[a-z]+:.*") && !resolves(page, target))
                .toList();
        assertEquals(List.of(), broken, "broken links in " + page);
    }

    @Test
    void aMissingFileOrHeadingIsNoticed() {
        assertTrue(resolves("docs/rdma.md", "install.md#from-a-clone"));
        assertFalse(resolves("docs/rdma.md", "install.md#from-nowhere"));
        assertFalse(resolves("docs/rdma.md", "nowhere.md"));
    }

    private static boolean resolves(String page, String target) {
        String[] parts = target.split("#", 2);
        Path file = parts[0].isEmpty() ? Path.of(page) : Path.of(page).resolveSibling(parts[0]);
        return Files.exists(Lab.checkout().resolve(file))
                && (parts.length == 1 || anchors(file.toString()).contains(parts[1]));
    }

    private static List<String> anchors(String page) {
        return Manual.prose(page)
                .lines()
                .filter(line -> line.startsWith("#"))
                .map(line -> line.replaceFirst("#+ ", "").toLowerCase(Locale.ROOT))
                .map(heading -> heading.replaceAll("[^\\p{L}\\d_ -]", "").replace(' ', '-'))
                .toList();
    }
}
