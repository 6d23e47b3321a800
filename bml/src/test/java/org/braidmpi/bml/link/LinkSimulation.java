package org.braidmpi.bml.link;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.braidmpi.bml.btl.LinkFailure;
import org.braidmpi.datatype.memory.BlockPool;
import org.braidmpi.datatype.memory.Region;
import org.braidmpi.testing.Seed;

/** Runs one exchange again and again: cut before each of its steps, and cut once more at each step of the repair. */
final class LinkSimulation implements Runnable {
    private static final int STEPS_OF_A_REPAIR = 40;
    private static final int MOST_STEPS = 100_000;

    private final BlockPool blocks = new BlockPool();
    private final Region scratch = Region.allocate(4096);

    @Override
    public void run() {
        run(1);
    }

    /** Of the steps of each repair, it takes one in {@code stride}. */
    void run(int stride) {
        int steps = exchange(Seed.VALUE);
        for (int first = 0; first < steps; first++) {
            exchange(Seed.VALUE, first);
            for (int later = first % stride; later < STEPS_OF_A_REPAIR; later += stride) {
                exchange(Seed.VALUE + first * STEPS_OF_A_REPAIR + later, first, first + later, first + 2 * later);
            }
        }
    }

    /** Returns how many steps it took. */
    int exchange(long seed, int... cutsAt) {
        Random random = new Random(seed);
        List<SimulatedEnd> ends =
                List.of(new SimulatedEnd(0, random, blocks, scratch), new SimulatedEnd(1, random, blocks, scratch));
        for (int rank = 0; rank < 2; rank++) {
            ends.get(rank).other = ends.get(1 - rank);
            for (int transport = 0; transport < 2; transport++) {
                ends.get(rank).transports.get(transport).other =
                        ends.get(1 - rank).transports.get(transport);
            }
        }
        ends.forEach(end -> end.link.start());
        int steps = runToRest(ends, random, cutsAt);
        for (SimulatedEnd end : ends) {
            end.assertAllArrived();
            end.link.streams().askForAcknowledgement();
        }
        runToRest(ends, random);
        for (SimulatedEnd end : ends) {
            assertTrue(end.link.streams().isSettled(), "the log is empty");
            assertEquals("wide on 2 rails", end.link.carrier(), "the pair has moved back");
            end.link.close();
        }
        assertEquals(List.of(), ends.get(1).announced, "only one end tells the user");
        long breaks = ends.get(0).announced.stream()
                .filter(line -> line.startsWith("broke"))
                .count();
        assertTrue(breaks <= cutsAt.length, "moving back is no break");
        return steps;
    }

    private static int runToRest(List<SimulatedEnd> ends, Random random, int... cutsAt) {
        for (int step = 0; step < MOST_STEPS; step++) {
            for (int at : cutsAt) {
                if (at == step) {
                    cut(ends.get(random.nextInt(2)), random);
                }
            }
            List<Runnable> possible = new ArrayList<>();
            ends.forEach(end -> end.addSteps(possible));
            if (possible.isEmpty()) {
                return step;
            }
            possible.get(random.nextInt(possible.size())).run();
        }
        throw new AssertionError("the exchange hangs");
    }

    /** In one direction or both. This end notices a little later, and the other perhaps never. */
    private static void cut(SimulatedEnd end, Random random) {
        List<SimulatedTransport.Wire> open = end.transports.stream()
                .flatMap(transport -> transport.openWires().stream())
                .toList();
        if (open.isEmpty()) {
            return;
        }
        SimulatedTransport.Wire wire = open.get(random.nextInt(open.size()));
        SimulatedTransport.Wire far = wire.farEnd();
        LinkFailure how = random.nextBoolean() ? LinkFailure.RESET : LinkFailure.CUT;
        wire.cut();
        end.timers.add(() -> end.link.onFailure(wire, how, "a test cut it"));
        if (far != null && random.nextInt(4) > 0) {
            far.cut();
            if (random.nextBoolean()) {
                end.other.timers.add(() -> end.other.link.onFailure(far, how, "a test cut it"));
            }
        }
    }
}
