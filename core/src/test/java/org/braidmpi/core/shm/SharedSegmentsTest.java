package org.braidmpi.core.shm;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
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
import java.util.List;
import java.util.stream.Stream;
import org.braidmpi.core.error.Unavailable;
import org.braidmpi.core.memory.Region;
import org.braidmpi.core.settings.Settings;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SharedSegmentsTest {
    @TempDir
    Path folder;

    private Settings settings() {
        return Settings.DEFAULTS.with(SharedMemorySettings.DIRECTORY.name(), folder);
    }

    private List<String> files() {
        return Stream.of(folder.toFile().list()).sorted().toList();
    }

    @Test
    void aSegmentIsPrivateSharedAndOutlivesItsFile() throws Exception {
        try (SharedSegments mine = new SharedSegments(settings(), 0);
                SharedSegments theirs = new SharedSegments(settings(), 1)) {
            Thread.currentThread().interrupt();
            SharedSegments.Segment segment = mine.create(100_000);
            assertTrue(Thread.interrupted());
            assertEquals(
                    "rw-------",
                    PosixFilePermissions.toString(Files.getPosixFilePermissions(folder.resolve(segment.name()))));
            Region mapped = theirs.attach(segment.name());
            mine.unlink(segment.name());
            segment.region().putLong(99_992, 42);
            assertEquals(42, mapped.getLong(99_992));
            assertThrows(Unavailable.class, () -> theirs.attach(segment.name()));
            assertThrows(Unavailable.class, () -> theirs.attach("braid-/../x"));
            mine.create(1);
        }
        assertEquals(List.of(), files());
    }

    @Test
    void aSweepRemovesOnlyWhatDeadProcessesLeft() throws Exception {
        Process dead = new ProcessBuilder("true").start();
        dead.waitFor();
        String living = SegmentOwner.NEIGHBOURS_PREFIX
                + ProcessHandle.current().parent().orElseThrow().pid() + "-0-a-0";
        List<String> kept = Stream.of(
                        living, "braid-1-" + dead.pid() + "-0-a-0", "other", SegmentOwner.OWN_PREFIX + "0-a-0")
                .sorted()
                .toList();
        for (String name : kept) {
            Files.createFile(folder.resolve(name));
        }
        Files.createFile(folder.resolve(SegmentOwner.NEIGHBOURS_PREFIX + dead.pid() + "-0-a-0"));
        SharedSegments.sweep(settings());
        assertEquals(kept, files());
    }

    @Test
    void theHeapReusesASegmentOnlyWhenEveryViewIsGone() throws Exception {
        int size = SharedHeap.SMALLEST_BYTES * 2;
        try (SharedSegments segments = new SharedSegments(settings(), 0)) {
            SharedHeap heap = segments.heap();
            assertNull(heap.locate(heap.allocate(size)));
            heap.allow(size);
            assertNull(heap.locate(heap.allocate(100)));
            ByteBuffer buffer = heap.allocate(size);
            SharedSegments.Segment segment = heap.locate(buffer).segment();
            assertEquals(
                    new SharedHeap.Place(segment, 64),
                    heap.locate(heap.noteView(buffer, buffer.slice(64, size - 64), 64)));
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
            assertEquals(segment, heap.locate(buffer).segment());
            assertEquals(ByteBuffer.allocate(size), buffer);
        }
    }

    @Test
    void aCollectedBufferGivesItsMemoryAndItsBudgetBack() throws Exception {
        int size = 4 << 20;
        try (SharedSegments mine = new SharedSegments(settings(), 0);
                SharedSegments theirs = new SharedSegments(settings(), 1)) {
            SharedHeap heap = mine.heap();
            heap.allow(size);
            ByteBuffer buffer = heap.allocate(size).putLong(0, 7);
            String name = heap.locate(buffer).segment().name();
            Region neighbours = theirs.attachForGood(name);
            assertSame(neighbours, theirs.attachForGood(name));
            assertEquals(7, neighbours.getLong(0));
            assertTrue(kibibytesTakenBy(name) >= size >> 10);
            Reference.reachabilityFence(buffer);
            buffer = null;
            while (kibibytesTakenBy(name) > size >> 11) {
                System.gc();
            }

            // Too small for the old segment, and the budget has room for it only once that is empty.
            do {
                buffer = heap.allocate(SharedHeap.SMALLEST_BYTES);
            } while (heap.locate(buffer) == null);
            assertEquals(0, neighbours.getLong(0));
            buffer = null;
            do {
                System.gc();
                buffer = heap.allocate(size);
            } while (heap.locate(buffer) == null);
            assertEquals(name, heap.locate(buffer).segment().name());
            assertTrue(kibibytesTakenBy(name) >= size >> 10);
            buffer.putLong(size - 8, 9);
            assertEquals(9, neighbours.getLong(size - 8));
            Reference.reachabilityFence(buffer);
        }
        assertEquals(List.of(), files());
    }

    @Test
    void aSegmentWhoseFileWasRemovedIsNotUsedAgain() throws Exception {
        int size = 4 << 20;
        try (SharedSegments segments = new SharedSegments(settings(), 0)) {
            SharedHeap heap = segments.heap();
            heap.allow(size);
            String name = heap.locate(heap.allocate(size)).segment().name();
            while (kibibytesTakenBy(name) > size >> 11) {
                System.gc();
            }
            Files.delete(folder.resolve(name));
            for (int i = 0; i < 3; i++) {
                assertNull(heap.locate(heap.allocate(size)));
            }
            assertEquals(List.of(), files());
        }
    }

    private long kibibytesTakenBy(String name) throws Exception {
        Process du = new ProcessBuilder("du", "-k", folder.resolve(name).toString()).start();
        return Long.parseLong(new String(du.getInputStream().readAllBytes(), UTF_8).split("\\s")[0]);
    }
}
