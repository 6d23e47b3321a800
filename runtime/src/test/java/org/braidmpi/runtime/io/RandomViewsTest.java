package org.braidmpi.runtime.io;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.bml.Bml;
import org.braidmpi.bml.progress.Operation;
import org.braidmpi.collectives.call.CallForm;
import org.braidmpi.datatype.type.Type;
import org.braidmpi.datatype.type.Types;
import org.braidmpi.rte.bootstrap.InProcessJob;
import org.braidmpi.runtime.comm.Rank;
import org.braidmpi.runtime.instance.Instance;
import org.braidmpi.runtime.io.FileCall.Pointer;
import org.braidmpi.testing.Seed;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Reads and writes through random views, against a model of the file. */
class RandomViewsTest {
    private static final int UNTOUCHED = 0x55555555;

    @TempDir
    Path folder;

    private static void run(List<String> hosts, Consumer<Rank> body) {
        new InProcessJob(hosts).run(bootstrap -> {
            try (Rank rank = Instance.open(bootstrap, Settings.DEFAULTS, Bml.providers(), Rank.THREAD_SINGLE)) {
                rank.enter("test");
                body.accept(rank);
                rank.finish();
            }
        });
    }

    /** The ints of a repeating tile, each dealt to one rank or to none. All ranks draw the same. */
    private static final class Scenario {
        final int[] owners;
        final int displacement;
        final boolean external;
        final int form;
        final int memory;
        final int[] offsets;
        final int[] counts;
        final Map<String, String> hints;

        Scenario(Random random, int ranks) {
            int block = random.nextBoolean() ? 1 : 1 + random.nextInt(40);
            int[] blocks = random.ints(1 + random.nextInt(20), random.nextInt(3) == 0 ? -1 : 0, ranks)
                    .toArray();
            owners = IntStream.range(0, block * blocks.length)
                    .map(cell -> blocks[cell / block])
                    .toArray();
            displacement = random.nextInt(3) == 0 ? random.nextInt(50) : 0;
            external = random.nextInt(3) == 0;
            form = random.nextInt(4);
            memory = random.nextInt(3);
            boolean large = random.nextInt(20) == 0;
            int tiles = 1 + (large ? 150_000 : 600) / owners.length;
            offsets = new int[ranks];
            counts = new int[ranks];
            for (int rank = 0; rank < ranks; rank++) {
                int most = cells(rank).length * tiles;
                offsets[rank] = random.nextInt(most / 4 + 1);
                counts[rank] = random.nextInt(8) == 0 ? 0 : most - random.nextInt(most / 4 + 1);
            }
            String chunk = String.valueOf(large ? 1 << 20 : 61 + random.nextInt(2000));
            hints = Map.of("cb_nodes", String.valueOf(1 + random.nextInt(ranks)), "cb_buffer_size", chunk);
        }

        int[] cells(int rank) {
            return IntStream.range(0, owners.length)
                    .filter(cell -> owners[cell] == rank)
                    .toArray();
        }

        Type filetype(int rank) {
            int[] cells = cells(rank);
            return Types.resized(
                    Types.indexed(Arrays.stream(cells).map(cell -> 1).toArray(), cells, Type.INT),
                    0,
                    4L * owners.length);
        }

        int[] addresses(int rank) {
            int[] cells = cells(rank);
            return IntStream.range(offsets[rank], offsets[rank] + counts[rank])
                    .map(i -> displacement + 4 * (i / cells.length * owners.length + cells[i % cells.length]))
                    .toArray();
        }

        byte[] expected(byte[] before) {
            int end = IntStream.range(0, counts.length)
                            .flatMap(rank -> Arrays.stream(addresses(rank)))
                            .max()
                            .orElse(-4)
                    + 4;
            ByteBuffer file = ByteBuffer.wrap(Arrays.copyOf(before, Math.max(before.length, end)));
            file.order(external ? ByteOrder.BIG_ENDIAN : ByteOrder.nativeOrder());
            for (int rank = 0; rank < counts.length; rank++) {
                Arrays.stream(addresses(rank)).forEach(address -> file.putInt(address, valueAt(address)));
            }
            return file.array();
        }

        /** Moves the values in this scenario's form and kind of memory, and returns the bytes moved. */
        long transfer(Rank rank, OpenFile file, boolean writing, int[] values) {
            int step = memory == 1 ? 3 : 1;
            ByteBuffer bytes =
                    ByteBuffer.allocateDirect(4 * step * values.length).order(ByteOrder.nativeOrder());
            int[] array = new int[step * values.length];
            IntStream.range(0, values.length).forEach(i -> array[i * step] = values[i]);
            bytes.asIntBuffer().put(array);
            int offset = offsets[rank.world().ownRank()];
            FileCall call = new FileCall(
                    writing,
                    Pointer.EXPLICIT,
                    offset,
                    memory == 2 ? bytes : array,
                    values.length,
                    Types.resized(Type.INT, 0, 4L * step));
            Operation done =
                    form == 0 ? file.access(call) : form == 1 ? file.startAccessAll(call) : file.accessAll(call);
            rank.progress().await(done);
            assertNull(done.error());
            IntStream.range(0, values.length)
                    .forEach(i -> values[i] = memory == 2 ? bytes.getInt(4 * i) : array[i * step]);
            return done.bytes();
        }
    }

    private static int valueAt(int address) {
        return address * 0x01030507 + 1;
    }

    @ParameterizedTest
    @ValueSource(strings = {"a", "aa", "aaa", "aabbc"})
    void everyFormAgreesWithTheModel(String hosts) {
        Path path = folder.resolve("data");
        run(List.of(hosts.split("")), rank -> {
            Random random = Seed.random(hosts.length());
            OpenFile file = Instance.of(rank)
                    .files()
                    .open(rank.world(), path.toString(), AccessMode.CREATE | AccessMode.RDWR, Map.of());
            for (int round = 0; round < 60; round++) {
                try {
                    check(rank, file, path, new Scenario(random, hosts.length()), random);
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            }
            file.close();
        });
    }

    private static void check(Rank rank, OpenFile file, Path path, Scenario scenario, Random random)
            throws IOException {
        int me = rank.world().ownRank();
        byte[] before = new byte[random.nextInt(3000)];
        random.nextBytes(before);
        file.setSize(0);
        if (me == 0) {
            Files.write(path, before, StandardOpenOption.WRITE);
        }
        String representation = scenario.external ? "external32" : "native";
        file.setView(scenario.displacement, Type.INT, scenario.filetype(me), representation, scenario.hints);
        int[] addresses = scenario.addresses(me);
        assertEquals(
                4L * addresses.length,
                scenario.transfer(
                        rank,
                        file,
                        true,
                        Arrays.stream(addresses).map(RandomViewsTest::valueAt).toArray()));
        rank.collectives().barrier(CallForm.BLOCKING, rank.world());
        byte[] expected = scenario.expected(before);
        assertArrayEquals(expected, Files.readAllBytes(path));

        int size = random.nextBoolean()
                ? expected.length + 50
                : scenario.displacement + 4 * random.nextInt(expected.length / 4 + 1);
        file.setSize(size);
        int[] values = Arrays.stream(addresses).map(address -> UNTOUCHED).toArray();
        assertEquals(
                4 * Arrays.stream(addresses).filter(address -> address < size).count(),
                scenario.transfer(rank, file, false, values));
        assertArrayEquals(
                Arrays.stream(addresses)
                        .map(address -> address < size ? valueAt(address) : UNTOUCHED)
                        .toArray(),
                values);
    }

    @Test
    void interleavedPiecesTakeFewSystemCalls() {
        Assumptions.assumeTrue(Files.isReadable(Path.of("/proc/thread-self/io")), "needs Linux's I/O accounting");
        int pieces = 20_000;
        run(List.of("a", "a", "a"), rank -> {
            OpenFile file = Instance.of(rank)
                    .files()
                    .open(
                            rank.world(),
                            folder.resolve("data").toString(),
                            AccessMode.CREATE | AccessMode.RDWR,
                            Map.of());
            Type piece = Types.resized(Types.contiguous(64, Type.BYTE), 0, 3 * 64);
            file.setView(64L * rank.world().ownRank(), Type.BYTE, piece, "native", Map.of());
            for (boolean writing : new boolean[] {true, false}) {
                long before = systemCalls(writing);
                file.accessAll(
                        new FileCall(writing, Pointer.EXPLICIT, 0, new byte[64 * pieces], 64 * pieces, Type.BYTE));
                // Waking a peer and loading a class are system calls too.
                assertTrue(systemCalls(writing) - before < pieces / 10);
            }
            assertEquals(3 * 64 * pieces, file.size());
            file.close();
        });
    }

    private static long systemCalls(boolean writing) {
        try (Stream<String> lines = Files.lines(Path.of("/proc/thread-self/io"))) {
            String key = writing ? "syscw: " : "syscr: ";
            return lines.filter(line -> line.startsWith(key))
                    .mapToLong(line -> Long.parseLong(line.substring(key.length())))
                    .sum();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
