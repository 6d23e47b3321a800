package org.braidmpi.btl.openib;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.braidmpi.base.error.Unavailable;
import org.braidmpi.base.ffi.NativeFailure;
import org.braidmpi.bml.btl.BtlProvider;
import org.braidmpi.btl.openib.fake.Card;
import org.braidmpi.btl.openib.fake.Fabric;
import org.braidmpi.btl.openib.verbs.EventType;
import org.braidmpi.datatype.pack.Cursor;
import org.braidmpi.testing.Seed;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class DeviceEventTest {
    private final Fabric fabric = new Fabric(Card.infiniBand());
    private SteppedJob job;

    @BeforeEach
    void connect() throws Unavailable {
        job = new SteppedJob(3, ShutdownRace.SMALL, fabric.provider(), Seed.VALUE);
        job.connect(0, 1);
    }

    @AfterEach
    void close() {
        job.close();
        fabric.assertReleased();
    }

    @ParameterizedTest
    @EnumSource(EventType.class)
    void eachEventIsAcknowledgedAndExplained(EventType type) {
        int unknown = 99;
        fabric.host(0).raise(type.ordinal(), 1);
        fabric.host(0).raise(unknown, 0);
        job.runUntil(() -> job.rank(0).warnings().remove("fake0:1 reported the unknown event 99"));
        String lost = "lost rank 1: from fake0:1 to fake0:1, " + type.explain();
        List<String> expected = switch (type.effect()) {
            case NONE -> List.of();
            case WARNS -> List.of("fake0:1: " + type.explain());
            case BREAKS_CONNECTION -> List.of(lost);
            case BREAKS_DEVICE -> List.of(lost, "fake0:1 is out of use: " + type.explain());
        };
        assertEquals(expected, job.complaints());
    }

    @Test
    void anotherPortsTroubleIsNotReported() {
        fabric.host(0).raise(EventType.PORT_ERR.ordinal(), 2);
        job.runUntil(() -> fabric.host(0).calls("ackAsyncEvent") == 1);
        job.finish();
    }

    @Test
    void moreEventsThanTheRingHoldsAllArriveWhenTheRankComesBack() {
        for (int i = 0; i < 300; i++) {
            fabric.host(0).raise(EventType.PORT_ERR.ordinal(), 1);
        }
        while (fabric.host(0).calls("ackAsyncEvent") <= 256) {
            LockSupport.parkNanos(100_000);
        }
        job.runUntil(() -> job.rank(0).warnings().size() == 300);
    }

    @Test
    void eventsThatNobodyReadsDoNotHoldUpTheClose() {
        for (int i = 0; i < 1000; i++) {
            fabric.host(0).raise(EventType.COMM_EST.ordinal(), 0);
        }
        job.rank(0).close();
        assertEquals(List.of(), job.complaints());
    }

    @ParameterizedTest
    @CsvSource({
        "postSend, 'ibv_post_send(fake0, qp='",
        "pollCq, 'ibv_poll_cq(fake0, num_entries=16)'",
        "postSrqRecv, 'ibv_post_srq_recv(fake0, 2 requests)'",
        "reqNotifyCq, 'ibv_req_notify_cq(fake0, solicited_only=0)'"
    })
    void aVerbThatFailsInMidFlightIsNamedWithItsArguments(String verb, String call) {
        fabric.host(0).fail(verb, 0, -NativeFailure.EIO);
        job.rank(1).send(0, 1, 8).send(0, 2, 8);
        job.rank(0).btl().prepareToSleep();
        if (verb.equals("postSend")) {
            job.rank(0).endpoint(1).send(1, 0, 0, 0, new Cursor(), 0);
        }
        job.runUntil(() -> !job.rank(0).failures().isEmpty());
        String failure = job.rank(0).failures().get(0);
        assertTrue(failure.contains(call) && failure.endsWith("(errno 5)"), failure);
    }

    @Test
    void aBrokenDeviceRefusesLaterPeersSoThatTheyCanTakeAnotherWay() {
        fabric.host(0).raise(EventType.DEVICE_FATAL.ordinal(), 0);
        job.runUntil(() -> !job.rank(0).failures().isEmpty());
        job.rank(2).send(0, 0, 8);
        job.runUntil(() -> !job.rank(2).failures().isEmpty());
        assertTrue(job.rank(2).failures().get(0).matches("no connection to rank 0: .*IBV_EVENT_DEVICE_FATAL\\)"));
    }

    @Test
    void aPortThatNeverAnsweredIsNotTriedAgainAndIsWarnedOfOnce() throws Unavailable {
        Fabric split = new Fabric(host -> List.of(Card.with(card -> card.cable = host)));
        BtlProvider twoHosts = Fabric.provider(rank -> split.host(Math.min(rank, 1)));
        try (SteppedJob apart = new SteppedJob(3, ShutdownRace.SMALL, twoHosts, Seed.VALUE)) {
            apart.rank(0).send(1, 0, 8);
            apart.runUntil(
                    () -> apart.rank(0).btl().progress() > 0 || apart.rank(0).hasFailed());
            apart.rank(0).endpoint(2).send(1, 0, 0, 0, new Cursor(), 0);
            assertTrue(apart.rank(0).failures().get(1).contains("as on an earlier try, the first message failed"));
            assertEquals(1, apart.rank(0).warnings().size());
            assertTrue(apart.rank(0).warnings().get(0).startsWith("openib cannot reach rank 1 on "));
        }
        split.assertReleased();
    }

    @Test
    void releasedConnectionsAreDestroyedAndNewOnesWork() {
        for (int round = 1; round <= 20; round++) {
            job.rank(0).send(1, 1, 5000);
            job.run();
            job.rank(0).release(1);
            job.rank(1).release(0);
            job.connect(0, 1);
        }
        job.runUntil(() -> fabric.queuePairCount() == 2);
        job.finish();
    }
}
