package org.braidmpi.datatype.shm;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.braidmpi.base.error.Unavailable;
import org.braidmpi.base.host.SegmentFiles;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.datatype.memory.Region;
import org.braidmpi.datatype.memory.Views;
import org.braidmpi.datatype.shm.SegmentPool.Use;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SegmentPoolTest {
    @TempDir
    Path folder;

    private Settings settings() {
        return Settings.DEFAULTS.with(SegmentFiles.DIRECTORY.name(), folder);
    }

    private List<String> files() {
        return Stream.of(folder.toFile().list()).sorted().toList();
    }

    @Test
    void aSegmentIsPrivateSharedAndOutlivesItsFile() throws Exception {
        try (SegmentPool mine = new SegmentPool(settings(), 0);
                SegmentPool theirs = new SegmentPool(settings(), 1)) {
            Thread.currentThread().interrupt();
            Segment segment = mine.create(100_000);
            assertTrue(Thread.interrupted());
            assertEquals(
                    "rw-------",
                    PosixFilePermissions.toString(Files.getPosixFilePermissions(folder.resolve(segment.name()))));
            Region mapped = theirs.attach(segment.name(), false);
            mine.folder().unlink(segment.name());
            segment.region().putLong(99_992, 42);
            assertEquals(42, mapped.getLong(99_992));
            assertThrows(Unavailable.class, () -> mine.attach(segment.name(), false));
            assertThrows(Unavailable.class, () -> theirs.attach("braid-/../x-1", false));
            mine.create(1);
        }
        assertEquals(List.of(), files());
    }

    @Test
    void aSweepRemovesOnlyWhatDeadProcessesLeft() throws Exception {
        Process dead = new ProcessBuilder("true").start();
        dead.waitFor();
        String living = SegmentFiles.NEIGHBOURS_PREFIX
                + ProcessHandle.current().parent().orElseThrow().pid() + "-0-a-0";
        List<String> kept = Stream.of(
                        living, "braid-1-" + dead.pid() + "-0-a-0", "other", SegmentFiles.OWN_PREFIX + "0-a-0")
                .sorted()
                .toList();
        for (String name : kept) {
            Files.createFile(folder.resolve(name));
        }
        Files.createFile(folder.resolve(SegmentFiles.NEIGHBOURS_PREFIX + dead.pid() + "-0-a-0"));
        SegmentFiles.sweep(settings());
        assertEquals(kept, files());
    }

    private SegmentPool open(Settings settings) {
        SegmentPool pool = new SegmentPool(settings, 0);
        pool.open(1);
        return pool;
    }

    @Test
    void aBufferGivesItsSegmentBackOnlyWhenEveryViewIsGone() throws Exception {
        int size = SharedHeap.SMALLEST_BYTES * 2;
        try (SegmentPool pool = open(settings().with(SharedMemorySettings.BUFFER_BYTES.name(), size))) {
            SharedHeap heap = pool.heap();
            assertNull(heap.locate(heap.allocate(100)));
            ByteBuffer buffer = heap.allocate(size);
            Segment segment = SharedHeap.segmentOf(heap.locate(buffer));
            assertEquals(
                    64,
                    heap.locate(Views.noteSlice(buffer, buffer.slice(64, size - 64), 64))
                            .offset());
            LongBuffer unknownView = buffer.asLongBuffer().put(1, 7);
            assertEquals(7, segment.region().getLong(8));
            buffer = null;
            System.gc();
            assertNull(heap.locate(heap.allocate(size)), "the budget is spent");
            assertEquals(7, unknownView.get(1));
            unknownView = null;
            do {
                System.gc();
                buffer = heap.allocate(size);
            } while (heap.locate(buffer) == null);
            assertEquals(ByteBuffer.allocate(size), buffer);
            assertEquals(List.of(SharedHeap.segmentOf(heap.locate(buffer)).name()), files());
            Reference.reachabilityFence(buffer);
        }
    }

    @Test
    void aWindowsMemoryGoesBackToTheSystemAndIsNeverAnothers() throws Exception {
        int size = 4 << 20;
        try (SegmentPool mine = open(settings());
                SegmentPool theirs = new SegmentPool(settings(), 1)) {
            Segment first = mine.take(Use.WINDOW, size, size);
            Region stale = theirs.attach(first.name(), false);
            first.region().putLong(0, 111);
            assertEquals(111, stale.getLong(0));
            // A second name shows what the memory takes once the first is gone.
            Files.createLink(folder.resolve("kept"), folder.resolve(first.name()));
            assertTrue(kibibytesTakenBy("kept") >= size >> 10);

            mine.give(first, Use.WINDOW);
            assertTrue(kibibytesTakenBy("kept") <= 64);
            assertEquals(List.of("kept"), files());
            mine.take(Use.WINDOW, size, size).region().putLong(0, 222);
            assertEquals(0, stale.getLong(0));
            assertEquals(0, stale.getLong(size - 8));
        }
    }

    @Test
    void allUsesShareOneBudgetWhichOnlyASharedWindowMayExceed() throws Exception {
        try (SegmentPool pool = open(settings().with(SharedMemorySettings.BYTES.name(), "64k"))) {
            Segment locks = pool.take(Use.LOCKS, 32 << 10, 0);
            pool.take(Use.WINDOW, 32 << 10, 0);
            for (Use use : List.of(Use.BUFFER, Use.WINDOW, Use.LOCKS, Use.COLLECTIVES)) {
                assertThrows(Unavailable.class, () -> pool.take(use, 1, 0), use.name());
            }
            pool.give(locks, Use.LOCKS);
            pool.take(Use.BUFFER, 32 << 10, 0);
            assertFalse(files().contains(locks.name()), "an idle segment makes way");
            assertEquals(1 << 20, pool.take(Use.SHARED_WINDOW, 1 << 20, 0).size());
        }
    }

    @Test
    void aSegmentOfTheLibrarysOwnServesAgainUnlessItsFileWasRemoved() throws Exception {
        try (SegmentPool pool = open(settings())) {
            Segment first = pool.take(Use.COLLECTIVES, 8192, 8192);
            first.region().putLong(8184, 7);
            pool.give(first, Use.COLLECTIVES);
            assertSame(first, pool.take(Use.LOCKS, 8192, 8192));
            assertEquals(0, first.region().getLong(8184));

            Files.delete(folder.resolve(first.name()));
            pool.give(first, Use.LOCKS);
            assertEquals(List.of(pool.take(Use.LOCKS, 8192, 8192).name()), files());
        }
    }

    @Test
    void mappingsAreRefusedPastTheirBudgetAndCountedUntilTheyAreCollected() throws Exception {
        try (SegmentPool pool = open(settings().with(SharedMemorySettings.MAPPINGS.name(), 100))) {
            List<Segment> held = new ArrayList<>();
            Unavailable refusal = assertThrows(Unavailable.class, () -> {
                while (held.size() <= 100) {
                    held.add(pool.take(Use.WINDOW, 1, 0));
                }
            });
            assertTrue(refusal.getMessage().contains("shm_mapping_limit"), refusal.getMessage());
            held.forEach(segment -> pool.give(segment, Use.WINDOW));
            held.clear();
            for (int i = 0; i < 300; i++) {
                pool.give(pool.take(Use.SHARED_WINDOW, 1, 0), Use.SHARED_WINDOW);
            }
            assertEquals(List.of(), files());
        }
    }

    private long kibibytesTakenBy(String name) throws Exception {
        Process du = new ProcessBuilder("du", "-k", folder.resolve(name).toString()).start();
        return Long.parseLong(new String(du.getInputStream().readAllBytes(), UTF_8).split("\\s")[0]);
    }
}
