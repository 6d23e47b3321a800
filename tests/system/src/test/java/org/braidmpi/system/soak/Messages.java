package org.braidmpi.system.soak;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Message;
import mpi.Prequest;
import mpi.Request;
import mpi.Status;

/** A planned list of messages. Tags repeat, so a message that overtakes another lands in the wrong buffer. */
final class Messages {
    private static final int TAGS = 3;

    private final Step step;
    private final Intracomm comm;
    private final List<Letter> letters = new ArrayList<>();
    private final List<Request> pending = new ArrayList<>();
    private final List<Prequest> persistent = new ArrayList<>();

    private record Letter(int source, int dest, int tag, Element element, int length, long key) {}

    private Messages(Step step) {
        this.step = step;
        comm = step.comm;
        SplittableRandom plan = step.plan;
        boolean flood = plan.nextInt(10) == 0;
        int victim = plan.nextInt(step.size);
        for (int left = plan.nextInt(1, flood ? 400 : 6 * step.size); left > 0; left--) {
            Element element = Element.any(plan);
            int length = flood ? plan.nextInt(64) : step.length(element);
            int dest = flood ? victim : plan.nextInt(step.size);
            letters.add(
                    new Letter(plan.nextInt(step.size), dest, plan.nextInt(TAGS), element, length, plan.nextLong()));
        }
    }

    static void run(Step step) throws MPIException {
        Messages messages = new Messages(step);
        if (step.plan.nextInt(4) == 0) {
            messages.inPlanOrder();
        } else {
            messages.atOnce();
        }
        // A wildcard must not take a message of the next step.
        step.comm.barrier();
    }

    /** Blocking calls cannot deadlock when every rank follows one order. */
    private void inPlanOrder() throws MPIException {
        for (Letter letter : letters) {
            if (letter.source == step.rank) {
                Data out = outgoing(letter);
                int count = out.count(letter.length);
                if (letter.dest == step.rank) {
                    pending.add(comm.iSend(out.buffer, count, out.type(), letter.dest, letter.tag));
                } else if (step.own.nextInt(4) == 0) {
                    comm.sSend(out.buffer, count, out.type(), letter.dest, letter.tag);
                } else {
                    comm.send(out.buffer, count, out.type(), letter.dest, letter.tag);
                }
            }
            if (letter.dest == step.rank) {
                Data in = incoming(letter);
                int tag = step.own.nextBoolean() ? letter.tag : MPI.ANY_TAG;
                check(letter, comm.recv(in.buffer, in.count(letter.length), in.type(), letter.source, tag), in);
            }
        }
        complete();
    }

    private void atOnce() throws MPIException {
        List<Letter> mine = new ArrayList<>(letters);
        mine.removeIf(letter -> letter.dest != step.rank);
        int way = step.own.nextInt(4);
        if (way == 0) {
            for (Letter letter : mine) {
                post(letter, step.own.nextBoolean() ? letter.tag : MPI.ANY_TAG);
            }
        }
        for (Letter letter : letters) {
            if (letter.source == step.rank) {
                start(letter);
            }
        }
        if (way == 1) {
            // The sort is stable, so only messages that MPI lets overtake change places.
            mine.sort(Comparator.comparingInt(letter -> -letter.tag * step.size - letter.source));
            for (Letter letter : mine) {
                post(letter, letter.tag);
            }
        } else if (way > 1) {
            while (!mine.isEmpty()) {
                receiveAny(mine);
            }
        }
        Data untouched = step.data("a cancelled receive", Element.INT, 4, 1);
        Request unmatched = comm.iRecv(untouched.buffer, untouched.count(4), untouched.type(), MPI.ANY_SOURCE, TAGS);
        complete();
        unmatched.cancel();
        WrongResult.unlessEqual(1, unmatched.waitStatus().isCancelled() ? 1 : 0, "the flag of a cancelled receive");
    }

    private void start(Letter letter) throws MPIException {
        Data out = outgoing(letter);
        int count = out.count(letter.length);
        pending.add(
                switch (step.own.nextInt(6)) {
                    case 0 -> comm.isSend(out.buffer, count, out.type(), letter.dest, letter.tag);
                    case 1 -> started(comm.sendInit(out.buffer, count, out.type(), letter.dest, letter.tag));
                    default -> comm.iSend(out.buffer, count, out.type(), letter.dest, letter.tag);
                });
    }

    private void post(Letter letter, int tag) throws MPIException {
        Data in = incoming(letter);
        int count = in.count(letter.length);
        pending.add(
                step.own.nextInt(6) == 0
                        ? started(comm.recvInit(in.buffer, count, in.type(), letter.source, tag))
                        : comm.iRecv(in.buffer, count, in.type(), letter.source, tag));
    }

    private Request started(Prequest request) throws MPIException {
        persistent.add(request);
        request.start();
        return request;
    }

    private void receiveAny(List<Letter> awaited) throws MPIException {
        Message message = new Message();
        Status seen = message.mProbe(MPI.ANY_SOURCE, MPI.ANY_TAG, comm);
        int source = seen.getSource();
        Letter letter = awaited.stream()
                .filter(candidate -> candidate.source == source)
                .findFirst()
                .orElseThrow(() -> new WrongResult("one message too many from rank " + source));
        awaited.remove(letter);
        Data in = incoming(letter);
        check(letter, seen, in);
        check(letter, message.mRecv(in.buffer, in.count(letter.length), in.type()), in);
    }

    private void complete() throws MPIException {
        step.compute();
        Request[] all = pending.toArray(Request[]::new);
        switch (step.own.nextInt(step.usesFutures ? 4 : 3)) {
            case 0 -> Request.waitAll(all);
            case 3 -> {
                List<CompletableFuture<?>> stages = new ArrayList<>();
                for (Request request : all) {
                    // Each stage blocks until the one before has run, in whatever order the requests end.
                    CompletableFuture<?> before = stages.size() % 8 == 0 ? null : stages.get(stages.size() - 1);
                    stages.add(request.toFuture().thenApply(status -> before == null ? status : before.join()));
                }
                stages.forEach(CompletableFuture::join);
                Request.waitAll(all);
            }
            case 1 -> {
                int done = 0;
                while (Request.waitAny(all) != MPI.UNDEFINED) {
                    done++;
                }
                WrongResult.unlessEqual(all.length, done, "the number of requests that waitAny completed");
            }
            default -> {
                while (!Request.testAll(all)) {
                    Thread.yield();
                }
            }
        }
        for (Request request : persistent) {
            request.free();
        }
    }

    private Data outgoing(Letter letter) throws MPIException {
        return step.data("the source of " + letter, letter.element, letter.length, 1)
                .fill(0, letter.length, Step.values(letter.element, letter.key, 0));
    }

    private Data incoming(Letter letter) throws MPIException {
        return step.data(letter.toString(), letter.element, letter.length, 1)
                .expect(0, letter.length, Step.values(letter.element, letter.key, 0));
    }

    private static void check(Letter letter, Status status, Data in) throws MPIException {
        WrongResult.unlessEqual(letter.source, status.getSource(), "the source of " + letter);
        WrongResult.unlessEqual(letter.tag, status.getTag(), "the tag of " + letter);
        WrongResult.unlessEqual(in.count(letter.length), status.getCount(in.type()), "the count of " + letter);
    }
}
