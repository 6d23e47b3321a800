package org.braidmpi.system.soak;

import java.util.ArrayList;
import java.util.List;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import mpi.Group;
import mpi.MPI;
import mpi.MPIException;
import mpi.Win;

/**
 * A window from making to freeing, with random epochs of writing and reading.
 *
 * <pre>
 * | a counter | a slot that all add to | a slot for each origin to put into |
 * </pre>
 */
final class WindowLife {
    private static final int MOST_TICKETS = 8;

    private final Step step;
    private final Element element;
    private final int length;
    private final Shape layout;
    private final Data memory;
    private final Win win;

    private interface Visit {
        void to(int target) throws MPIException;
    }

    private WindowLife(Step step) throws MPIException {
        this.step = step;
        element = step.plan.nextBoolean() ? Element.LONG : Element.INT;
        length = step.length(element);
        layout = step.shape(step.plan, element, length);
        int elements = slot(step.size);
        if (step.plan.nextInt(3) == 0) {
            win = Win.allocate(elements * element.bytes, element.bytes, MPI.INFO_NULL, step.comm);
            memory = Data.over(Shape.plain(element), win.getBuffer());
        } else {
            memory = Data.random(step.own, Shape.plain(element), elements);
            win = new Win(memory.buffer, elements * memory.unit(), memory.unit(), MPI.INFO_NULL, step.comm);
        }
    }

    static void run(Step step) throws MPIException {
        WindowLife life = new WindowLife(step);
        life.win.setErrhandler(MPI.ERRORS_RETURN);
        try {
            for (int left = step.plan.nextInt(1, 3); left > 0; left--) {
                life.writeAndRead();
            }
        } catch (MPIException e) {
            if (Recovery.isInterruption(e)) {
                life.win.free();
            }
            throw e;
        }
        life.win.free();
    }

    /** Where the slot of an origin starts; that of -1 is the one that all add to. */
    private int slot(int origin) {
        return 1 + (origin + 1) * layout.span(length);
    }

    private IntToLongFunction values(long key, int origin, int target) {
        return Step.values(element, key, origin * step.size + target);
    }

    private void writeAndRead() throws MPIException {
        long key = step.plan.nextLong();
        int tickets = step.plan.nextInt(MOST_TICKETS);
        int count = length / layout.size();
        atHome(() -> prepare(key, tickets));
        Object one = element.newArray(1);
        element.store(one, 0, 1);
        List<Object> drawn = new ArrayList<>();
        epoch(target -> {
            Data out = step.data("the source of a put", element, length, 1)
                    .fill(0, length, values(key, step.rank, target));
            win.put(out.buffer, out.count(length), out.type(), target, slot(step.rank), count, layout.type());
            win.accumulate(out.buffer, out.count(length), out.type(), target, slot(-1), count, layout.type(), MPI.SUM);
            for (int i = 0; i < tickets; i++) {
                Object ticket = element.newArray(1);
                win.fetchAndOp(one, ticket, element.type, target, 0, MPI.SUM);
                drawn.add(ticket);
            }
        });
        atHome(() -> memory.verify("a window written as " + layout.text()));
        // Each counter gives each number once, so the sum of their squares is known.
        long squares = drawn.stream()
                .mapToLong(ticket -> element.load(ticket, 0))
                .map(n -> n * n)
                .sum();
        long expected = IntStream.range(0, tickets * step.size)
                .mapToLong(n -> (long) n * n)
                .sum();
        WrongResult.unlessEqual(expected * step.size, step.comm.allReduce(squares, MPI.SUM), "the sum of tickets");
        int other = (step.rank + 1) % step.size;
        epoch(target -> {
            Data in = step.data("a get of " + layout.text(), element, length, 1)
                    .expect(0, length, values(key, other, target));
            win.get(in.buffer, in.count(length), in.type(), target, slot(other), count, layout.type());
        });
    }

    /** Clears what is added to, and tells the model what the epoch will leave. */
    private void prepare(long key, int tickets) {
        memory.set(0, 0);
        memory.expectAt(0, (long) tickets * step.size);
        List<IntToLongFunction> incoming = IntStream.range(0, step.size)
                .mapToObj(origin -> values(key, origin, step.rank))
                .toList();
        for (int i = 0; i < length; i++) {
            long sum = 0;
            for (int origin = 0; origin < step.size; origin++) {
                long value = incoming.get(origin).applyAsLong(i);
                memory.expectAt(slot(origin) + layout.place(i), value);
                sum += value;
            }
            memory.set(slot(-1) + layout.place(i), 0);
            memory.expectAt(slot(-1) + layout.place(i), sum);
        }
    }

    private static void visit(int[] targets, Visit access) throws MPIException {
        for (int target : targets) {
            access.to(target);
        }
    }

    private void atHome(Runnable access) throws MPIException {
        win.lock(MPI.LOCK_EXCLUSIVE, step.rank, 0);
        access.run();
        win.unlock(step.rank);
        step.comm.barrier();
    }

    /** Accesses every rank, and returns when all ranks' accesses are complete. */
    private void epoch(Visit access) throws MPIException {
        int first = step.own.nextInt(step.size);
        int[] targets =
                IntStream.range(0, step.size).map(i -> (first + i) % step.size).toArray();
        switch (step.plan.nextInt(4)) {
            case 0 -> {
                win.fence(MPI.MODE_NOPRECEDE);
                visit(targets, access);
                win.fence(MPI.MODE_NOSUCCEED);
            }
            case 1 -> {
                win.lockAll(0);
                visit(targets, access);
                win.unlockAll();
            }
            case 2 ->
                visit(targets, target -> {
                    win.lock(step.own.nextBoolean() ? MPI.LOCK_SHARED : MPI.LOCK_EXCLUSIVE, target, 0);
                    access.to(target);
                    win.unlock(target);
                });
            default -> {
                Group all = win.getGroup();
                win.post(all, 0);
                win.start(all, 0);
                visit(targets, access);
                win.complete();
                win.waitFor();
                all.free();
            }
        }
        step.comm.barrier();
    }
}
