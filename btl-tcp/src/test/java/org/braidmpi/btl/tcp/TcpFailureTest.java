package org.braidmpi.btl.tcp;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.concurrent.CountDownLatch;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.bml.btl.Endpoint;
import org.braidmpi.btl.testkit.TestRank;
import org.braidmpi.datatype.pack.Cursor;
import org.braidmpi.rte.bootstrap.Bootstrap;
import org.braidmpi.rte.bootstrap.InProcessJob;
import org.junit.jupiter.api.Test;

class TcpFailureTest {
    private static final byte[] SOME = new byte[100];

    private static TestRank open(Bootstrap bootstrap) throws Exception {
        return new TestRank(bootstrap, Settings.DEFAULTS, new TcpProvider());
    }

    @Test
    void aPeerThatClosesWithoutFinishingHasFailedButItsLastWordsArrive() {
        InProcessJob.onOneHost(2).run(bootstrap -> {
            try (TestRank rank = open(bootstrap)) {
                if (rank.rank() == 0) {
                    rank.send(1, 1, 7, SOME);
                } else {
                    assertEquals(7, rank.next().h0());
                    assertTrue(rank.awaitFailure().startsWith("RESET to rank 0: "));
                }
            }
        });
    }

    @Test
    void aPeerThatIsGoneBeforeTheFirstSendCannotBeConnected() {
        CountDownLatch gone = new CountDownLatch(1);
        InProcessJob.onOneHost(2).run(bootstrap -> {
            try (TestRank rank = open(bootstrap)) {
                if (rank.rank() == 0) {
                    gone.await();
                    assertEquals(Endpoint.REFUSED, rank.trySend(1, 1, 0, 0, 0, new Cursor(), 0));
                    String failure = rank.awaitFailure();
                    assertTrue(failure.startsWith("NO_CONNECTION to rank 1: no address answered: 127.0.0.1"), failure);
                }
            }
            gone.countDown();
        });
    }

    @Test
    void aFinishedPeerIsNoFailureUntilSomethingIsSentToIt() {
        InProcessJob.onOneHost(2).run(bootstrap -> {
            try (TestRank rank = open(bootstrap)) {
                if (rank.rank() == 0) {
                    rank.send(1, 1, 7, SOME);
                    rank.await(rank.btl()::drain);
                    return;
                }
                rank.next();
                rank.await(() -> !((TcpEndpoint) rank.endpoint(0)).isOpen());
                assertEquals(0, rank.progress());
                assertEquals(Endpoint.REFUSED, rank.trySend(0, 1, 0, 0, 0, new Cursor(), 0));
                assertTrue(rank.awaitFailure().contains("it has called Finalize"));
            }
        });
    }
}
