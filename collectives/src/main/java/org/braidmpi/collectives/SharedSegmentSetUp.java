package org.braidmpi.collectives;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.function.BooleanSupplier;
import org.braidmpi.base.CollectiveKind;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.base.error.Unavailable;
import org.braidmpi.bml.Bml;
import org.braidmpi.bml.ExitedRanks;
import org.braidmpi.bml.route.Route;
import org.braidmpi.collectives.call.CollectiveTag;
import org.braidmpi.collectives.call.Team;
import org.braidmpi.collectives.shm.SegmentLayout;
import org.braidmpi.collectives.shm.SharedCollectiveSegment;
import org.braidmpi.collectives.shm.SharedCollectiveSettings;
import org.braidmpi.collectives.shm.SharedCollectives;
import org.braidmpi.datatype.memory.Region;
import org.braidmpi.datatype.reduce.Operator;
import org.braidmpi.datatype.reduce.Reducer;
import org.braidmpi.datatype.reduce.Reduction;
import org.braidmpi.datatype.shm.Segment;
import org.braidmpi.datatype.shm.SegmentPool;
import org.braidmpi.datatype.type.Type;
import org.jspecify.annotations.Nullable;

/**
 * Gives communicators their shared segments, one on each host. Its first rank offers one and all vote, so either all
 * ranks use it or none does: one may lack the space, or a route over shared memory, by which alone a sleeper can be
 * woken.
 */
final class SharedSegmentSetUp {

    private static final int OFFER_BYTES = 256;

    private static final int RETRY_FACTOR = 100;

    private final Collectives collectives;
    private final Bml bml;
    private final Reducer reducer;
    private final SegmentPool pool;

    SharedSegmentSetUp(Collectives collectives, Bml bml, Reducer reducer) {
        this.collectives = collectives;
        this.bml = bml;
        this.reducer = reducer;
        this.pool = bml.segments();
    }

    /** Among the communicator's ranks on this host. */
    void attempt(CollectiveState communicator, long tag) {
        Team team = communicator.teams().onThisHost();
        communicator.sharedSegmentDue = (communicator.calls() + 1) * RETRY_FACTOR;
        CollectiveState scope = communicator.narrowedTo(team);
        Route[] routes = sharedRoutes(scope);
        int ranks = team.size();
        // Half of the room is left for later communicators.
        int ownRing = SegmentLayout.ringFor(
                pool.room(SegmentPool.Use.COLLECTIVES) / 2,
                ranks,
                bml.settings().get(SharedCollectiveSettings.RING_BYTES));
        Segment lease = team.rank() == 0 && routes.length > 0 && ownRing > 0 ? take(ranks, ownRing) : null;
        ByteBuffer offer = ByteBuffer.allocate(OFFER_BYTES);
        if (lease != null) {
            byte[] name = lease.name().getBytes(StandardCharsets.UTF_8);
            offer.putInt(ownRing)
                    .putInt(bml.progress().isOversubscribed() ? 1 : 0)
                    .putInt(name.length)
                    .put(name);
        }
        Collective bcast = collectives.prepare(scope, CollectiveKind.BCAST);
        bcast.call().setRoot(0, team.rank() == 0);
        bcast.call().receive().setRegular(offer.array(), 0, OFFER_BYTES, Type.BYTE, 1);
        try {
            collectives.runWithMessages(bcast, scope.nextNumber(), CollectiveTag.forSetUp(tag));
        } catch (MpiError e) {
            // No rank uses the segment without this one's vote.
            if (lease != null) {
                pool.give(lease, SegmentPool.Use.COLLECTIVES);
            }
            throw e;
        }
        int ringBytes = offer.rewind().getInt();
        if (ringBytes == 0) {
            return;
        }
        boolean crowded = offer.getInt() != 0;
        byte[] name = new byte[offer.getInt()];
        offer.get(name);
        Region memory = lease != null
                ? lease.region()
                : routes.length > 0 ? attach(new String(name, StandardCharsets.UTF_8)) : null;
        if (allAgree(scope, tag, memory != null) && memory != null) {
            SharedSegmentWait wait = new SharedSegmentWait(communicator, bml.progress(), routes);
            SharedCollectiveSegment sharedSegment = new SharedCollectiveSegment(
                    memory, team, ringBytes, wait, bml.peers().names());
            communicator.shared = new SharedCollectives(sharedSegment, pool, reducer, bml.settings(), crowded);
            if (lease != null) {
                pool.giveWhen(lease, SegmentPool.Use.COLLECTIVES, new Deserted(memory, scope, bml.exits()));
            }
        } else if (lease != null) {
            pool.give(lease, SegmentPool.Use.COLLECTIVES);
        }
    }

    /** Whether the memory may be cleared for another communicator. */
    private record Deserted(Region memory, CollectiveState scope, ExitedRanks exits) implements BooleanSupplier {
        @Override
        public boolean getAsBoolean() {
            for (int rank = 0; rank < scope.teams().all().size(); rank++) {
                if (!SharedCollectiveSegment.hasLeft(memory, rank) && !exits.isListed(scope.peer(rank))) {
                    return false;
                }
            }
            return true;
        }
    }

    private @Nullable Segment take(int ranks, int ringBytes) {
        try {
            return pool.take(
                    SegmentPool.Use.COLLECTIVES,
                    SegmentLayout.segmentBytes(ranks, ringBytes),
                    SegmentLayout.controlBytes(ranks));
        } catch (Unavailable e) {
            return null;
        }
    }

    private @Nullable Region attach(String name) {
        try {
            return pool.attach(name, false);
        } catch (Unavailable e) {
            return null;
        }
    }

    private boolean allAgree(CollectiveState scope, long tag, boolean vote) {
        int[] votes = {vote ? 1 : 0};
        Collective all = collectives.prepare(scope, CollectiveKind.ALL_REDUCE);
        all.call().setInPlace();
        all.call().setReduction(Reduction.of(Operator.MIN, Type.INT));
        all.call().receive().setRegular(votes, 0, 1, Type.INT, 1);
        collectives.runWithMessages(all, scope.nextNumber(), CollectiveTag.forSetUp(tag));
        return votes[0] == 1;
    }

    /** The routes to all other ranks, or none unless all are over shared memory. */
    private Route[] sharedRoutes(CollectiveState scope) {
        Team team = scope.teams().all();
        Route[] routes = new Route[team.size() - 1];
        for (int i = 0; i < routes.length; i++) {
            routes[i] = bml.route(scope.peer(team.after(team.rank(), i + 1)));
            if (!routes[i].sharesMemory()) {
                return new Route[0];
            }
        }
        return routes;
    }
}
