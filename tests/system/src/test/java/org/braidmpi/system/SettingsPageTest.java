package org.braidmpi.system;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.braidmpi.system.harness.Launch;
import org.braidmpi.testing.Lab;
import org.junit.jupiter.api.Test;

/** The manual's table of settings is made from their declarations. With -Dregenerate this test rewrites it. */
class SettingsPageTest {
    private static final String TABLE_START = "| Setting | Type |";

    @Test
    void theTableIsCurrent() throws IOException {
        Path page = Lab.checkout().resolve("docs/settings.md");
        String text = Files.readString(page);
        String current = text.substring(0, text.indexOf(TABLE_START))
                + Launch.braid("info", "--markdown").run().assertSucceeded().out();
        if (System.getProperty("regenerate") != null) {
            Files.writeString(page, current);
        }
        assertEquals(
                current,
                Files.readString(page),
                "docs/settings.md is stale. Rewrite it with: mvn package -Dtest=SettingsPageTest"
                        + " -Dsurefire.failIfNoSpecifiedTests=false -Dregenerate");
    }
}
