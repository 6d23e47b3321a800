package org.braidmpi.typed;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.braidmpi.testing.Seed;

/** Values of every sort, which differ from rank to rank in their content and their length. */
final class Samples {
    private Samples() {}

    record Point(double x, float y) {}

    record Particle(Point at, long id, int age, short s, char c, byte b, boolean alive) {
        static Particle of(int n) {
            return new Particle(new Point(n / 3.0, -n), (long) n << 33, n, (short) -n, (char) n, (byte) n, n % 2 == 0);
        }
    }

    record Named(String name, Point at) {}

    record Nothing() {}

    static Particle[] particles(int first, int count) {
        return IntStream.range(first, first + count).mapToObj(Particle::of).toArray(Particle[]::new);
    }

    static double[][] matrix(int rows, int columns, double first) {
        double[][] matrix = new double[rows][columns];
        for (int i = 0; i < rows * columns; i++) {
            matrix[i / columns][i % columns] = first + i;
        }
        return matrix;
    }

    static List<Object> of(int rank) {
        Random random = new Random(Seed.VALUE + rank);
        byte[] bytes = new byte[100_001 + rank];
        random.nextBytes(bytes);
        return Arrays.asList(
                rank,
                (long) rank,
                rank + 0.5,
                rank + 0.25f,
                (short) rank,
                (byte) -rank,
                (char) rank,
                rank == 1,
                null,
                "rank " + rank,
                bytes,
                random.doubles(50_000L * rank).toArray(),
                random.ints(3 + rank).toArray(),
                random.longs(rank).toArray(),
                new float[] {rank},
                new short[] {1, (short) rank},
                ("r" + rank).toCharArray(),
                new boolean[] {true, rank == 0, true},
                matrix(300 + rank, 77, rank),
                matrix(0, 0, 0),
                matrix(2, 0, 0),
                new int[][][] {{{rank, 1}, {2, 3}}, {{4, 5}, {6, 7}}},
                new boolean[][] {{true, false, rank == 1}},
                new long[][] {{rank}, null, {1, 2}},
                DoubleBuffer.wrap(new double[] {9, rank, 2, 9}, 1, 2),
                ByteBuffer.allocateDirect(24).asLongBuffer().put(1, rank).position(1),
                ByteBuffer.wrap(new byte[] {1, (byte) rank}),
                Particle.of(rank),
                particles(rank, 5000 * rank),
                List.of(particles(rank, 2 + rank)),
                new Particle[] {null, Particle.of(rank)},
                new Particle(null, rank, 0, (short) 0, 'c', (byte) 0, true),
                new Nothing[] {new Nothing()},
                new ArrayList<>(),
                new Named("n" + rank, new Point(rank, 1)),
                Map.of(rank, Particle.of(rank)),
                new ArrayList<>(List.of("a", "b", rank)).subList(1, 3),
                new java.util.LinkedList<>(List.of(Particle.of(rank))),
                new String[] {"x".repeat(2_500_000), "" + rank},
                int.class,
                TimeUnit.DAYS);
    }

    static void assertSame(Object expected, Object actual) {
        assertArrayEquals(new Object[] {expected}, new Object[] {actual});
    }
}
