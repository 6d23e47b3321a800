package org.braidmpi.bench.programs;

import java.util.List;
import org.braidmpi.Braid;
import org.braidmpi.Communicator;
import org.braidmpi.Nonblocking;
import org.braidmpi.Op;
import org.braidmpi.Request;

/** {@link FreshHalo} in the typed API. */
public final class FreshTypedHalo {
    private static final int FACE = 96;

    private FreshTypedHalo() {}

    public static void main(String[] args) {
        try (Braid job = Braid.start()) {
            Communicator world = job.world();
            Nonblocking start = world.nonblocking();
            int steps = Integer.parseInt(args[0]);
            int ranks = world.size();
            int left = (world.rank() + ranks - 1) % ranks;
            int right = (world.rank() + 1) % ranks;
            double[] toLeft = new double[FACE];
            double[] toRight = new double[FACE];
            double[] fromLeft = new double[FACE];
            double[] fromRight = new double[FACE];
            double[] own = new double[1];
            double[] sum = new double[1];
            long begun = System.nanoTime();
            for (int step = 0; step < steps; step++) {
                toLeft[0] = step;
                toRight[FACE - 1] = step;
                Request.awaitAll(List.of(
                        start.receiveInto(fromLeft, left, 0),
                        start.receiveInto(fromRight, right, 1),
                        start.send(toRight, right, 0),
                        start.send(toLeft, left, 1)));
                own[0] = fromLeft[FACE - 1] + fromRight[0];
                world.allReduceInto(own, sum, Op.SUM);
                if (sum[0] != 2.0 * step * ranks) {
                    throw new IllegalStateException("the sum of step " + step + " is " + sum[0]);
                }
            }
            long nanos = System.nanoTime() - begun;
            if (world.rank() == 0) {
                System.out.println("@ loop=" + nanos);
            }
        }
    }
}
