package org.braidmpi.btl.ofi;

import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.base.error.Unavailable;
import org.braidmpi.bml.btl.BtlProvider;
import org.braidmpi.bml.btl.Rdma;
import org.braidmpi.btl.ofi.fake.FakeFabric;
import org.braidmpi.btl.ofi.fake.Profile;
import org.braidmpi.btl.testkit.TestRank;
import org.braidmpi.datatype.pack.Cursor;
import org.braidmpi.rte.bootstrap.InProcessJob;
import org.braidmpi.testing.Seed;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The contract on the pretend library, which must be left with no violation and nothing open. */
class EfaContractTest extends OfiContract {
    private FakeFabric fabric;

    Profile profile() {
        return Profile.EFA;
    }

    @BeforeEach
    void makeTheFabric() throws Unavailable {
        fabric = new FakeFabric(profile(), Seed.VALUE);
    }

    @AfterEach
    void checkTheFabric() {
        fabric.assertReleased();
    }

    /** The put is done again by messages, so the first try must never land on top of what follows those. */
    @Test
    void aPutThatCannotBeWithdrawnMakesItsTargetCloseItsEndpoint() {
        InProcessJob.onOneHost(2).run(bootstrap -> {
            try (TestRank rank = new TestRank(bootstrap, settings(), provider())) {
                Rdma rdma = rank.endpoint(1 - rank.rank()).rdma();
                if (rank.rank() == 0) {
                    Rdma.Exposure far = rdma.expose(new Cursor().bindBytes(ByteBuffer.allocateDirect(64), 0, 64), true);
                    rank.await(() -> rank.trySend(1, 1, far.address(), far.key(), 0, new Cursor(), 0) == 0);
                    assertTrue(rank.awaitFailure().contains("to keep out late puts of rank 1"));
                    far.close();
                } else {
                    TestRank.Fragment offer = rank.next();
                    fabric.cutsAtNextTransfer = true;
                    List<MpiError> outcomes = new ArrayList<>();
                    Cursor data = new Cursor().bindBytes(payload(0, 64), 0, 64);
                    rank.await(() -> rdma.put(offer.h0(), offer.h1(), data, 64, outcomes::add));
                    while (!fabric.cut) {
                        rank.btl().progress();
                    }
                    rank.btl().release(0);
                    assertTrue(outcomes.get(0).getMessage().contains("has ended"));
                }
                rank.barrier();
            }
        });
    }

    @Override
    protected BtlProvider provider() {
        return fabric.provider();
    }
}
