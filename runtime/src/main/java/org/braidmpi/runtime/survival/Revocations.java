package org.braidmpi.runtime.survival;

import java.util.LinkedHashMap;
import java.util.Map;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.runtime.comm.Communicator;
import org.braidmpi.runtime.comm.Group;
import org.braidmpi.runtime.comm.Rank;
import org.braidmpi.runtime.survival.SurvivalMessages.MessageType;

/** The revocations that this rank makes or hears of. */
final class Revocations {
    /** So many of the latest are still passed on when a member dies. An older one has long reached everybody. */
    private static final int KEPT = 256;

    private final Rank rank;
    private final Survival survival;
    private final SurvivalMessages messages;
    private final Map<Long, Spreading> spreading = new LinkedHashMap<>();

    private record Spreading(Group members, Revocation revocation) {}

    Revocations(Rank rank, Survival survival, SurvivalMessages messages) {
        this.rank = rank;
        this.survival = survival;
        this.messages = messages;
    }

    void revoke(Communicator comm) {
        if (!comm.isRevoked()) {
            spread(comm);
        }
    }

    /** It also marks the communicator, which may have been revoked before it was made here. */
    void spread(Communicator comm) {
        Group members = comm.everyone().local();
        long context = comm.context();
        Revocation revocation = new Revocation(
                members.size(),
                comm.everyone().ownRank(),
                survival.goneAmong(members),
                member -> messages.send(members.peer(member), SurvivalMessages.begin(MessageType.REVOKE, context)));
        spreading.put(context, new Spreading(members, revocation));
        if (spreading.size() > KEPT) {
            spreading.remove(spreading.keySet().iterator().next());
        }
        revocation.spread();
        comm.fail(new MpiError(ErrorClass.REVOKED, comm + " has been revoked"), true);
        Communicator child = comm.unfinishedChild();
        if (child != null) {
            revoke(child);
        }
        survival.sweep();
    }

    void onRevoke(int peer, long context) {
        Communicator comm = rank.communicatorTable().findEvenIfFreed(context);
        if (comm != null) {
            revoke(comm);
            return;
        }
        messages.send(peer, SurvivalMessages.begin(MessageType.NOT_HERE, context));
        MpiError revoked = new MpiError(ErrorClass.REVOKED, "the communicator has been revoked");
        for (int purpose = 0; purpose < Rank.CONTEXT_STEP; purpose++) {
            rank.progress().failures().addContext(context + purpose, revoked);
        }
        survival.sweep();
    }

    void onNotHere(int peer, long context) {
        Spreading news = spreading.get(context);
        if (news != null) {
            passOver(news, peer);
        }
    }

    void onGone(int peer) {
        spreading.values().forEach(news -> passOver(news, peer));
    }

    private static void passOver(Spreading news, int peer) {
        if (news.members.contains(peer)) {
            news.revocation.onOut(news.members.rankOf(peer));
        }
    }
}
