package org.braidmpi.bml.link;

import java.util.Map;
import org.braidmpi.base.error.JobFailed;
import org.braidmpi.bml.btl.FragmentSink;
import org.braidmpi.datatype.memory.BlockPool;

/** What a {@link Link} needs of its rank. As a sink, it takes the peer's fragments, each once. */
interface LinkHost extends FragmentSink {
    BlockPool blocks();

    long now();

    /** Sends a message to {@link Link#onControl} of the peer. Such messages arrive in order, whatever breaks. */
    void tell(int peer, byte[] message);

    /** Runs the task in a progress that comes after this delay, even if the program computes. */
    void later(long millis, Runnable task);

    /** From now on {@link Streams#work} is to be called in every progress, for as long as the link's are busy. */
    void onBusy(Link link);

    /** Tells the user what has happened to the link to this peer. */
    void announce(int peer, String what);

    /** No way to the peer is left, for these reasons. */
    void giveUp(Link link, Map<String, String> reasons);

    /** Adds who says so, since the reason may be printed by the peer. */
    String atThisRank(String reason);

    JobFailed brokenProtocol(int peer, String what);
}
