package org.braidmpi.btl.ofi;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.bml.btl.Rdma;
import org.braidmpi.btl.testkit.BtlContract;
import org.braidmpi.btl.testkit.TestRank;
import org.braidmpi.datatype.pack.Cursor;
import org.braidmpi.rte.bootstrap.InProcessJob;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The contract of every transport, and what this one promises beyond it. */
abstract class OfiContract extends BtlContract {
    @Override
    protected boolean offersRdma() {
        return true;
    }

    @Override
    protected int scaled(int rounds) {
        return rounds / 4;
    }

    @Test
    void aStaleKeyBreaksTheLinkAndTouchesNothing() {
        InProcessJob.onOneHost(2).run(bootstrap -> {
            try (TestRank rank = new TestRank(bootstrap, settings(), provider())) {
                Rdma rdma = rank.endpoint(1 - rank.rank()).rdma();
                ByteBuffer window = ByteBuffer.allocateDirect(64);
                if (rank.rank() == 0) {
                    Rdma.Exposure far = rdma.expose(new Cursor().bindBytes(window, 0, 64), true);
                    long[] place = {far.address(), far.key()};
                    far.close();
                    rank.await(() -> rank.trySend(1, 1, place[0], place[1], 0, new Cursor(), 0) == 0);
                } else {
                    TestRank.Fragment offer = rank.next();
                    List<MpiError> outcomes = new ArrayList<>();
                    Cursor data = new Cursor().bindBytes(payload(0, 64), 0, 64);
                    rank.await(() -> rdma.put(offer.h0(), offer.h1(), data, 64, outcomes::add));
                    assertTrue(rank.awaitFailure().contains("fi_writemsg("));
                    rank.btl().release(0);
                    assertTrue(outcomes.get(0).getMessage().contains("has ended"));
                }
                rank.barrier();
                assertEquals(ByteBuffer.allocate(64), window);
            }
        });
    }

    /** The library's own tcp;ofi_rxm of version 1.17 crashes if a reader closes its endpoint then. */
    @ParameterizedTest
    @CsvSource({"0, false", "1, false", "0, true", "1, true"})
    void eitherEndMayCloseInTheMiddleOfATransfer(int closer, boolean writing) {
        int bytes = 6 << 20;
        ByteBuffer from = ByteBuffer.allocateDirect(bytes).put(0, (byte) 1);
        ByteBuffer to = ByteBuffer.allocateDirect(bytes);
        InProcessJob.onOneHost(2).run(bootstrap -> {
            try (TestRank rank = new TestRank(bootstrap, settings(), provider())) {
                Rdma rdma = rank.endpoint(1 - rank.rank()).rdma();
                List<MpiError> outcomes = new ArrayList<>();
                Cursor data = new Cursor().bindBytes(writing == (rank.rank() == 0) ? to : from, 0, bytes);
                if (rank.rank() == 0) {
                    Rdma.Exposure far = rdma.expose(data, writing);
                    rank.await(() -> rank.trySend(1, 1, far.address(), far.key(), 0, new Cursor(), 0) == 0);
                } else {
                    TestRank.Fragment far = rank.next();
                    rank.await(() -> writing
                            ? rdma.put(far.h0(), far.h1(), data, bytes, outcomes::add)
                            : rdma.get(far.h0(), far.h1(), data, bytes, outcomes::add));
                }
                while (to.get(0) == 0) {
                    rank.btl().progress();
                    VarHandle.acquireFence();
                }
                if (rank.rank() == closer) {
                    rank.btl().close();
                } else {
                    rank.btl().release(closer);
                }
                assertEquals(rank.rank(), outcomes.size());
                rank.barrier();
            }
        });
    }

    @Test
    void aProbeFindsThatTheFabricWorks() {
        run(2, rank -> {
            List<Boolean> results = new ArrayList<>();
            if (rank.rank() == 0) {
                rank.btl().probe(1, rank.btl().address(), 0, results::add);
                rank.await(() -> !results.isEmpty());
                assertEquals(List.of(true), results);
            }
        });
    }
}
