package org.braidmpi.pml;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import java.util.concurrent.Exchanger;
import org.braidmpi.rte.bootstrap.ConnectedProcess;
import org.braidmpi.rte.bootstrap.InProcessJob;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ConnectedJobCreditTest {
    private static final int MESSAGES = 100;
    private static final int BYTES = 8 << 10;

    /** The sender has the smallest window, as in a large job, and the receiver the largest, as its lone parent does. */
    @ParameterizedTest
    @ValueSource(strings = {"pml_unexpected_limit=0", "pml_unexpected_limit=0 pml_eager_limit=8k"})
    void aSenderWithASmallerWindowThanItsPeerGetsItsCreditBack(String settings) {
        Exchanger<ConnectedProcess> meeting = new Exchanger<>();
        InProcessJob.onOneHost(2).run(side -> {
            boolean sends = side.layout().rank() == 0;
            Member.run(1, sends ? settings : "", member -> {
                ConnectedProcess self = member.bml.connectedPeers().introduceSelf(false);
                int connectedPeer = member.bml.peers().add(meeting.exchange(self));
                // Neither may call before the other knows it, nor close while the other reads.
                meeting.exchange(self);
                if (sends) {
                    send(member, connectedPeer);
                } else {
                    receive(member, connectedPeer);
                }
                meeting.exchange(self);
            });
        });
    }

    private static void send(Member member, int connectedPeer) {
        for (int i = 0; i < MESSAGES; i++) {
            SendRequest send = member.send(connectedPeer, i, new byte[BYTES]);
            assertEquals(List.of(), member.pml.unansweredSends(), "message " + i + " waits for its receive");
            member.await(send);
            member.await(member.receive(MatchKey.ANY, i, new byte[0]));
        }
    }

    private static void receive(Member member, int connectedPeer) {
        for (int i = 0; i < MESSAGES; i++) {
            member.await(member.receive(MatchKey.ANY, i, new byte[BYTES]));
            member.await(member.send(connectedPeer, i, new byte[0]));
        }
    }
}
