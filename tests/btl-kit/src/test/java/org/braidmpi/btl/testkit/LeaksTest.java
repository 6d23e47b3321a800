package org.braidmpi.btl.testkit;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class LeaksTest {
    @TempDir
    private Path folder;

    private InputStream open(String name) throws IOException {
        return Files.newInputStream(Files.write(folder.resolve(name), new byte[0]));
    }

    @Test
    @EnabledOnOs(value = OS.LINUX, disabledReason = "only Linux tells the descriptors")
    void aFileLeftOpenIsNamedThoughAnotherWasClosed() throws Exception {
        InputStream earlier = open("earlier");
        Leaks leaks = new Leaks();
        earlier.close();
        InputStream forgotten = open("forgotten");
        String left = leaks.leftAfter(Duration.ZERO).toString();
        forgotten.close();
        assertTrue(left.contains(folder.toRealPath().resolve("forgotten").toString()), left);
        leaks.assertNone();
    }

    @Test
    void aThreadIsLeftUntilItEnds() throws Exception {
        Leaks leaks = new Leaks();
        Semaphore end = new Semaphore(0);
        Thread thread = new Thread(end::acquireUninterruptibly);
        thread.start();
        boolean seen = leaks.leftAfter(Duration.ZERO).contains(thread);
        end.release();
        assertTrue(seen);
        leaks.assertNone();
        assertFalse(leaks.leftAfter(Duration.ZERO).contains(thread));
    }

    @Test
    void aFileThatIsOpenForAnInstantIsNoLeak() throws Exception {
        Semaphore start = new Semaphore(0);
        AtomicBoolean done = new AtomicBoolean();
        FutureTask<Void> flicker = new FutureTask<>(() -> {
            start.acquire();
            while (!done.get()) {
                open("brief").close();
            }
            return null;
        });
        new Thread(flicker).start();
        Leaks leaks = new Leaks();
        start.release();
        try {
            for (int look = 0; look < 30; look++) {
                leaks.assertNone();
            }
        } finally {
            done.set(true);
            flicker.get();
        }
    }
}
