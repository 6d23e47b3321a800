package org.braidmpi.collectives;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.braidmpi.base.CollectiveKind;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.base.host.SegmentFiles;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.bml.progress.ProgressSettings;
import org.braidmpi.collectives.algorithm.AlgorithmSettings;
import org.braidmpi.collectives.call.CallForm;
import org.braidmpi.collectives.shm.SharedCollectiveSettings;
import org.braidmpi.collectives.shm.SharedCollectives;
import org.braidmpi.datatype.reduce.Operator;
import org.braidmpi.datatype.reduce.Reduction;
import org.braidmpi.datatype.shm.SharedHeap;
import org.braidmpi.datatype.shm.SharedMemorySettings;
import org.braidmpi.datatype.type.Type;
import org.braidmpi.rte.bootstrap.InProcessJob;
import org.braidmpi.testing.Seed;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Collectives in shared memory. */
class SharedCollectivesTest {
    private static final Settings AT_ONCE = Settings.DEFAULTS.with(SharedCollectiveSettings.AFTER_CALLS.name(), 0);
    private static final List<CollectiveKind> OFFERED =
            Stream.of(CollectiveKind.values()).filter(SharedCollectives::offers).toList();

    @ParameterizedTest
    @ValueSource(ints = {2, 3, 4, 5, 6, 7, 8, 9})
    void agreesWithTheReference(int size) {
        Random random = Seed.random(size);
        Settings settings = AT_ONCE.with(SharedCollectiveSettings.RING_BYTES.name(), 16 << 10 << random.nextInt(2))
                .with(SharedCollectiveSettings.CHUNK_BYTES.name(), 64 + random.nextInt(3000))
                .with(SharedCollectiveSettings.WHOLE_LIMIT.name(), random.nextInt(1 << random.nextInt(15)))
                .with(ProgressSettings.YIELD.name(), size > 3 || random.nextBoolean());
        Job.run(size, settings, member -> {
            Random same = Seed.random(size);
            for (int round = 0; round < 150; round++) {
                // Other kinds and forms in between must keep the ranks in step.
                CollectiveKind kind = round % 10 == 9
                        ? CollectiveKind.values()[same.nextInt(CollectiveKind.values().length)]
                        : OFFERED.get(same.nextInt(OFFERED.size()));
                Scenario scenario = Scenario.random(kind, size, 0, same.nextInt(1 << same.nextInt(14)), same);
                member.check(scenario, round % 20 == 19 ? CallForm.NONBLOCKING : CallForm.BLOCKING);
            }
            assertNotNull(member.scope.shared);
        });
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 5})
    void longDataAndBothSidesOfTheDefaultThreshold(int size) {
        Job.run(size, AT_ONCE, member -> {
            Random same = Seed.random();
            for (CollectiveKind kind : OFFERED) {
                for (int count : new int[] {24, 25, 1024, 1025, 170_001}) {
                    member.check(Scenario.random(kind, size, 0, count, same), CallForm.BLOCKING);
                }
            }
        });
    }

    /** Among four ranks, rank 1's buffers are ordinary ones. */
    @ParameterizedTest
    @ValueSource(ints = {2, 3, 4})
    void buffersInSharedSegmentsAreReadWhereTheyLie(int size) {
        Job.run(size, AT_ONCE.with(SharedCollectiveSettings.RING_BYTES.name(), "64k"), member -> {
            Random same = Seed.random(size);
            SharedHeap heap = member.bml.segments().heap();
            assertNotNull(heap.locate(heap.allocate(SharedHeap.SMALLEST_BYTES)));
            for (int round = 0; round < 2 * OFFERED.size(); round++) {
                Scenario scenario = Scenario.random(OFFERED.get(round / 2), size, 0, 32_768 + same.nextInt(999), same);
                scenario.inPlace = round % 2 == 1;
                scenario.sort = Ints.Sort.DIRECT_BYTES;
                if (size != 4 || member.rank != 1) {
                    scenario.direct = heap::allocate;
                }
                member.check(scenario, CallForm.BLOCKING);
            }
        });
    }

    @ParameterizedTest
    @ValueSource(ints = {3, 6, 7})
    void sharedSegmentAndMessagesGiveTheSameBits(int size) {
        Settings settings = AT_ONCE.with(AlgorithmSettings.REDUCE_LIMIT.name(), "8k");
        Job.run(size, settings, member -> {
            Random own = Seed.random(member.rank);
            for (int count : new int[] {1, 1, 1, 1, 1, 1, 1, 1, 50, 700, 20_000}) {
                double[] mine = own.doubles(count).map(x -> Math.tan(3 * x)).toArray();
                for (CollectiveKind kind : List.of(CollectiveKind.ALL_REDUCE, CollectiveKind.REDUCE)) {
                    assertArrayEquals(
                            sum(member, kind, mine, CallForm.NONBLOCKING), sum(member, kind, mine, CallForm.BLOCKING));
                }
            }
            assertNotNull(member.scope.shared);
        });
    }

    /** Small rings and segments give a call many stages, and the last host has one rank. */
    @ParameterizedTest
    @ValueSource(ints = {3, 5, 7})
    void theStagesWithinEachHostUseItsSegment(int size) {
        Random random = Seed.random(size);
        int[] nodes = Layouts.roundRobin(size, 2);
        nodes[size - 1] = size == 5 ? 2 : nodes[size - 1];
        Settings settings = AT_ONCE.with(SharedCollectiveSettings.RING_BYTES.name(), "16k")
                .with(AlgorithmSettings.SEGMENT.name(), 1000 + random.nextInt(9000))
                .with(AlgorithmSettings.ALLGATHER_LIMIT.name(), "4k");
        Job.run(size, nodes, settings, member -> {
            Random same = Seed.random(size);
            for (int round = 0; round < 120; round++) {
                CollectiveKind kind = OFFERED.get(same.nextInt(OFFERED.size()));
                Scenario scenario = Scenario.random(kind, size, 0, same.nextInt(1 << same.nextInt(15)), same);
                member.check(scenario, round % 10 == 9 ? CallForm.NONBLOCKING : CallForm.BLOCKING);
            }
            int[] near = IntStream.range(0, size)
                    .filter(other -> other != member.rank && nodes[other] == nodes[member.rank])
                    .toArray();
            assertEquals(near.length > 0, member.scope.shared != null);
            long before =
                    IntStream.of(near).mapToLong(member.bml::fragmentsSent).sum();
            double[] mine = Seed.random(member.rank)
                    .doubles(700)
                    .map(x -> Math.tan(3 * x))
                    .toArray();
            double[] shared = sum(member, CollectiveKind.ALL_REDUCE, mine, CallForm.BLOCKING);
            member.check(new Scenario(CollectiveKind.BARRIER, size, 0), CallForm.BLOCKING);
            assertEquals(
                    before,
                    IntStream.of(near).mapToLong(member.bml::fragmentsSent).sum());
            assertArrayEquals(sum(member, CollectiveKind.ALL_REDUCE, mine, CallForm.NONBLOCKING), shared);
        });
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 3, 6})
    void shortRequestsSendNoMessagesAndMayEndInAnyOrder(int size) {
        Job.run(size, AT_ONCE, member -> {
            Random same = Seed.random(size);
            member.check(new Scenario(CollectiveKind.BARRIER, size, 0), CallForm.BLOCKING);
            long before = member.bml.fragmentsSent((member.rank + 1) % size);
            for (int round = 0; round < 8; round++) {
                List<Collective> requests = new ArrayList<>();
                List<Scenario.Part> parts = new ArrayList<>();
                for (int i = 0; i < 20; i++) {
                    CollectiveKind kind = same.nextInt(4) == 0 ? CollectiveKind.BARRIER : CollectiveKind.ALL_REDUCE;
                    Scenario scenario = Scenario.random(kind, size, 0, 1 + same.nextInt(24), same);
                    scenario.ordered = false;
                    Collective request = member.collectives.prepare(member.scope, kind);
                    parts.add(scenario.part(member.rank, request.call()));
                    requests.add(member.collectives.run(request, CallForm.NONBLOCKING));
                }
                Scenario again = Scenario.random(CollectiveKind.ALL_REDUCE, size, 0, 3, same);
                again.ordered = false;
                member.check(again, CallForm.PERSISTENT);
                member.check(again, CallForm.BLOCKING);
                if (round == 7) {
                    member.collectives.close(member.scope);
                }
                Collections.shuffle(requests, Seed.random(member.rank));
                requests.forEach(member::await);
                parts.forEach(Scenario.Part::verify);
            }
            assertEquals(before, member.bml.fragmentsSent((member.rank + 1) % size));
        });
    }

    /** The sender's size alone decides between a record and a message, so a receiver may have room for far more. */
    @ParameterizedTest
    @CsvSource({"3, 9000", "9000, 9000", "9000, 3", "5, 3"})
    void aGatherNoticesOnlyTooLittleRoom(int sent, int room) {
        Job.run(3, AT_ONCE, member -> {
            int[] all = new int[3 * room];
            int[] mine = new int[member.rank == 0 ? 1 : sent];
            Arrays.fill(mine, member.rank + 1);
            Executable gather = () -> member.call(member.scope, CollectiveKind.GATHER, call -> {
                call.setRoot(0, member.rank == 0);
                call.send().setRegular(mine, 0, mine.length, Type.INT, 1);
                call.receive().setRegular(all, 0, room, Type.INT, 3);
            });
            if (member.rank == 0 && sent > room) {
                assertEquals(
                        ErrorClass.TRUNCATE,
                        assertThrows(MpiError.class, gather).errorClass());
            } else {
                assertDoesNotThrow(gather);
            }
            int arrived = member.rank == 0 ? Math.min(sent, room) : 0;
            assertEquals(arrived, IntStream.of(all).filter(value -> value == 3).count());
            member.check(new Scenario(CollectiveKind.ALL_REDUCE, 3, 0), CallForm.BLOCKING);
        });
    }

    private static double[] sum(Job.Member member, CollectiveKind kind, double[] mine, CallForm form) {
        double[] sum = new double[mine.length];
        Collective collective = member.collectives.prepare(member.scope, kind);
        if (kind.hasRoot()) {
            collective.call().setRoot(2, member.rank == 2);
        }
        collective.call().setReduction(Reduction.of(Operator.SUM, Type.DOUBLE));
        collective.call().send().setRegular(mine, 0, mine.length, Type.DOUBLE, 1);
        collective.call().receive().setRegular(sum, 0, mine.length, Type.DOUBLE, 1);
        member.collectives.run(collective, form);
        if (form == CallForm.NONBLOCKING) {
            member.await(collective);
        }
        return sum;
    }

    /** A lost wake-up would take the whole of a sleep, which is longer than the test may take. */
    @Test
    void sleepersAreWokenForRecordsAndForRoom() {
        Settings settings = AT_ONCE.with(ProgressSettings.SPIN_MICROS.name(), 0)
                .with(ProgressSettings.SLEEP_MILLIS.name(), 600_000)
                .with(SharedCollectiveSettings.RING_BYTES.name(), "16k");
        Job.run(3, settings, member -> {
            Random same = Seed.random();
            Random own = Seed.random(member.rank + 1);
            for (int round = 0; round < 1500; round++) {
                if (own.nextInt(30) == 0) {
                    LockSupport.parkNanos(300_000);
                }
                CollectiveKind kind = OFFERED.get(round / 100 % OFFERED.size());
                Scenario scenario = Scenario.random(kind, 3, 0, round % 50 == 0 ? 9000 : 1, same);
                scenario.root = round / 100 % 3;
                member.check(scenario, CallForm.BLOCKING);
            }
        });
    }

    @Test
    void communicatorsWithoutEndTakeBoundedMemory(@TempDir Path directory) {
        Settings settings = AT_ONCE.with(SegmentFiles.DIRECTORY.name(), directory)
                .with(SharedMemorySettings.COLLECTIVE_BYTES.name(), "1m");
        Job.run(3, settings, member -> {
            Random same = Seed.random();
            long before = bytesIn(directory);
            for (int i = 1; i <= 500; i++) {
                CollectiveState scope = member.open(1 + 4L * i);
                member.check(scope, Scenario.random(CollectiveKind.ALL_REDUCE, 3, 0, 40, same), CallForm.BLOCKING);
                assertTrue(i > 400 || scope.shared != null, "freed memory serves the next");
                assertTrue(i < 450 || scope.shared == null, "beyond the budget all fall back to messages");
                if (i <= 400) {
                    member.collectives.close(scope);
                }
            }
            assertTrue(bytesIn(directory) - before <= 1 << 20);
        });
    }

    private static long bytesIn(Path directory) throws IOException {
        try (Stream<Path> files = Files.list(directory)) {
            return files.mapToLong(file -> file.toFile().length()).sum();
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2})
    void allFallBackIfOneRankHasNoSharedMemory(int odd) {
        Job.run(3, new int[3], rank -> rank == odd ? AT_ONCE.with("btl", "tcp") : AT_ONCE, member -> {
            Random same = Seed.random();
            for (CollectiveKind kind : OFFERED) {
                member.check(Scenario.random(kind, 3, 0, 100, same), CallForm.BLOCKING);
            }
            assertNull(member.scope.shared);
        });
    }

    @ParameterizedTest
    @CsvSource({
        "BARRIER, 0, ALL_REDUCE, 0, barrier, allReduce",
        "BCAST, 1, BCAST, 0, bcast with root 1, bcast with root 0",
        "BCAST, 0, BCAST, 1, bcast with root 0, bcast with root 1",
        "REDUCE, 1, BCAST, 1, reduce with root 1, bcast with root 1",
        "BARRIER, 0, GATHER, 0, barrier, gather with root 0"
    })
    void mismatchedCallsAreNamed(
            CollectiveKind kind0, int root0, CollectiveKind kind1, int root1, String name0, String name1) {
        Throwable error = assertThrows(
                        InProcessJob.Aborted.class,
                        () -> Job.run(2, AT_ONCE, member -> {
                            member.check(new Scenario(CollectiveKind.BARRIER, 2, 0), CallForm.BLOCKING);
                            Scenario scenario = new Scenario(member.rank == 0 ? kind0 : kind1, 2, 0);
                            scenario.root = member.rank == 0 ? root0 : root1;
                            member.check(scenario, CallForm.BLOCKING);
                        }))
                .getCause();
        assertEquals(
                ErrorClass.NOT_SAME, assertInstanceOf(MpiError.class, error).errorClass());
        assertTrue(error.getMessage().contains("rank 0 called " + name0), error.getMessage());
        assertTrue(error.getMessage().contains("rank 1 called " + name1), error.getMessage());
    }
}
