package org.braidmpi.runtime.dpm;

import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.rte.bootstrap.Peers;
import org.braidmpi.runtime.comm.Group;
import org.braidmpi.runtime.comm.Rank;

/** A group as it travels between ranks: each member's job and world rank, since a peer's index is local to a rank. */
final class GroupCodec {
    private GroupCodec() {}

    static long[] encode(Rank rank, Group group) {
        Peers peers = rank.peers();
        long[] words = new long[2 * group.size()];
        for (int i = 0; i < group.size(); i++) {
            words[2 * i] = peers.job(group.peer(i));
            words[2 * i + 1] = peers.rank(group.peer(i));
        }
        return words;
    }

    static boolean isOfOwnJob(Rank rank, long[] words) {
        for (int i = 0; i < words.length; i += 2) {
            if (words[i] != rank.layout().jobId()) {
                return false;
            }
        }
        return true;
    }

    static Group decode(Rank rank, long[] words) {
        int[] members = new int[words.length / 2];
        for (int i = 0; i < members.length; i++) {
            members[i] = rank.peers().find(words[2 * i], (int) words[2 * i + 1]);
            if (members[i] < 0) {
                throw new MpiError(
                        ErrorClass.COMM,
                        "rank " + i + " of the remote group is in a job that this rank is not connected to");
            }
        }
        return Group.of(members);
    }
}
