package org.braidmpi.runtime.diagnosis;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.braidmpi.bml.Bml;
import org.braidmpi.bml.Condition;
import org.braidmpi.bml.JobBarrier;
import org.braidmpi.bml.PeerWait;
import org.braidmpi.bml.Waiter;
import org.braidmpi.collectives.CollectiveWait;
import org.braidmpi.pml.Key;
import org.braidmpi.pml.RecvRequest;
import org.braidmpi.pml.SendRequest;
import org.braidmpi.runtime.BufferedSends;
import org.braidmpi.runtime.Communicator;
import org.braidmpi.runtime.Group;
import org.braidmpi.runtime.Probe;
import org.braidmpi.runtime.Rank;
import org.braidmpi.runtime.RequestHandle;
import org.braidmpi.runtime.Requests;
import org.braidmpi.runtime.parcels.ParcelTransfer;
import org.jspecify.annotations.Nullable;

/** Decides whether this rank stands still, and on whom it depends. Whatever it is unsure of counts as running. */
final class Examiner {
    private final Rank rank;
    private final Set<Integer> needs = new HashSet<>();

    private Examiner(Rank rank) {
        this.rank = rank;
    }

    /** Call it inside the gate, after a pass that found nothing to do. Null means that the rank may yet go on. */
    static @Nullable Standstill examine(Rank rank) {
        return new Examiner(rank).examine();
    }

    private @Nullable Standstill examine() {
        List<Waiter> waiters = rank.progress().waiters();
        if (waiters.isEmpty() || rank.progress().hasBacklog() || rank.pml().isReceiving()) {
            return null;
        }
        boolean finalizing = true;
        for (Waiter waiter : waiters) {
            finalizing &= waiter.condition() instanceof JobBarrier;
            if (waiter.timed() || !addNeeds(waiter.condition())) {
                return null;
            }
        }
        // While the gate is not shared, no other thread may call MPI, so none can send.
        if (rank.progress().gate().admitsThreads() && !ApplicationThreads.allWait(rank, waiters)) {
            return null;
        }
        addNeedsOfBackgroundWork();
        Map<Integer, Long> sent = new HashMap<>();
        Map<Integer, Long> received = new HashMap<>();
        long activity = rank.progress().activity();
        Bml bml = rank.bml();
        for (int peer = 0; peer < bml.peers().count(); peer++) {
            activity += bml.fragmentsSent(peer) + bml.fragmentsReceived(peer);
            if (bml.fragmentsSent(peer) + bml.fragmentsReceived(peer) > 0) {
                sent.put(peer, bml.fragmentsSent(peer));
                received.put(peer, bml.fragmentsReceived(peer));
            }
        }
        for (int peer : needs) {
            if (peer >= rank.layout().size()) {
                return null;
            }
        }
        return new Standstill(activity, finalizing, needs, sent, received);
    }

    /** The end of one of these starts something else, such as the next round of a nonblocking collective. */
    private void addNeedsOfBackgroundWork() {
        for (RecvRequest receive : rank.pml().postedReceives()) {
            if (receive.hasListener()) {
                addSenders(receive.context(), receive.key());
            }
        }
        for (SendRequest send : rank.pml().unansweredSends()) {
            if (send.hasListener()) {
                needs.add(send.peer());
            }
        }
    }

    private boolean addNeeds(Condition condition) {
        if (condition.isMet()) {
            return false;
        } else if (condition instanceof RecvRequest receive) {
            if (receive.peer() == RecvRequest.ANY_PEER) {
                addSenders(receive.context(), receive.key());
            } else {
                needs.add(receive.peer());
            }

        } else if (condition instanceof SendRequest send) {
            needs.add(send.peer());
        } else if (condition instanceof Probe probe) {
            addSenders(probe.communicator().context(), probe.wanted());
        } else if (condition instanceof CollectiveWait collective) {
            int[] peers = collective.awaitedPeers();
            for (int peer : peers) {
                needs.add(peer);
            }
            return peers.length > 0;
        } else if (condition instanceof Requests.AnyDone any) {
            for (RequestHandle request : any.requests()) {
                if (Requests.isActive(request) && !addNeeds(Requests.operation(request))) {
                    return false;
                }
            }
        } else if (condition instanceof ParcelTransfer objects) {
            return addNeeds(objects.step());
        } else if (condition instanceof PeerWait) {
            addEverybody();
        } else {
            // Buffered sends are background work, and a rank in Finalize needs nobody: it will never send again.
            return condition instanceof BufferedSends || condition instanceof JobBarrier;
        }
        return true;
    }

    private void addSenders(long context, long key) {
        Communicator comm = rank.communicatorTable().find(context);
        int source = Key.source(key);
        if (comm == null
                || (source == Key.ANY && comm.remote().size() == rank.layout().size() && !rank.hasGuests())) {
            addEverybody();
        } else if (source == Key.ANY || context != comm.context()) {
            addAll(comm.remote());
            if (context != comm.context()) {
                addAll(comm.local());
            }
        } else {
            needs.add(comm.remote().peer(source));
        }
    }

    private void addAll(Group group) {
        for (int member = 0; member < group.size(); member++) {
            needs.add(group.peer(member));
        }
    }

    /** The processes of other jobs are not examined, so whatever may depend on one counts as running. */
    private void addEverybody() {
        needs.add(rank.hasGuests() ? rank.layout().size() : Standstill.EVERYBODY);
    }
}
