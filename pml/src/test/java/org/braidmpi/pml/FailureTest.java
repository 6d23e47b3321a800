package org.braidmpi.pml;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.bml.progress.Condition;
import org.braidmpi.bml.progress.Needs;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A failed peer or communicator ends the requests that depend on it, and no others. */
class FailureTest {
    private static final MpiError GONE = new MpiError(ErrorClass.OTHER, "gone");

    @ParameterizedTest
    @ValueSource(strings = {"btl=sm", "btl=tcp"})
    void aFailedPeerEndsItsRequestsAndNoOthers(String settings) {
        Member.run(3, settings, member -> {
            byte[] early = Member.payload(1, 100);
            if (member.rank == 1) {
                member.await(member.send(0, 1, early));
                member.meet(0);
            } else if (member.rank == 2) {
                member.meet(0);
                member.await(member.send(0, 2, early));
            } else {
                member.meet(1);
                RecvRequest fromDead = member.receive(1, 2, new byte[100]);
                byte[] later = new byte[100];
                RecvRequest fromLiving = member.receive(2, 2, later);
                SendRequest unanswered = member.send(1, Member.CONTEXT, 3, early, early.length, true);
                member.pml.failPeer(1, GONE);

                assertSame(GONE, member.await(fromDead).error());
                assertSame(GONE, member.await(unanswered).error());
                assertSame(GONE, member.await(member.send(1, 4, early)).error());
                assertSame(GONE, member.await(member.receive(1, 4, later)).error());
                byte[] whole = new byte[100];
                assertNull(member.await(member.receive(1, 1, whole)).error());
                assertArrayEquals(early, whole);
                member.meet(2);
                assertNull(member.await(fromLiving).error());
                assertArrayEquals(early, later);
            }
        });
    }

    @Test
    void aFailedContextEndsItsWaitsAndTests() {
        Member.run(1, "", member -> {
            RecvRequest awaited = member.receive(0, 1, new byte[1]);
            RecvRequest tested = member.receive(MatchKey.ANY, 2, new byte[1]);
            RecvRequest elsewhere = member.receive(0, Member.CONTEXT * 2, 1, new byte[1]);
            member.bml.progress().failures().addContext(Member.CONTEXT, GONE);

            assertSame(GONE, member.await(awaited).error());
            assertTrue(member.bml.progress().test(tested));
            assertSame(GONE, tested.error());
            assertFalse(member.bml.progress().test(elsewhere));
            member.send(0, Member.CONTEXT * 2, 1, new byte[1], 1, false);
            assertNull(member.await(elsewhere).error());
        });
    }

    @Test
    void aPlainWaitThatNeedsAFailedPeerThrows() {
        Member.run(1, "", member -> {
            member.bml.progress().failures().addPeer(0, GONE);
            Condition never = new Condition() {
                @Override
                public boolean isDone() {
                    return false;
                }

                @Override
                public void tellNeeds(Needs needs) {
                    needs.peer(0);
                }
            };
            assertSame(GONE, assertThrows(MpiError.class, () -> member.await(never)));
        });
    }
}
