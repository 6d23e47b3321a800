package mpi;

import static mpi.Jobs.assertRefused;
import static mpi.Jobs.ints;
import static mpi.Jobs.next;
import static mpi.Jobs.previous;
import static mpi.Jobs.rank;
import static mpi.Jobs.world;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.lang.reflect.Array;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RequestsTest {
    private static Request receive(Object in, Element e, int slot) {
        return world().Irecv(in, slot, 1, e.type(), previous(), slot);
    }

    /** No rank sends before all have looked. */
    private static void send(Element e, int slot) {
        world().Barrier();
        world().Send(e.of(0, slot), 1, 1, e.type(), next(), slot);
    }

    @Test
    void waitsGiveTheIndexOfWhatIsDone() {
        Jobs.atEachSize(() -> {
            for (Element e : Element.ALL) {
                Object in = e.blank(5);
                Request[] requests = {null, receive(in, e, 1), receive(in, e, 2), MPI.REQUEST_NULL, receive(in, e, 4)};
                send(e, 2);
                assertEquals(2, Request.Waitany(requests).index);
                assertTrue(requests[2].Is_null());
                assertFalse(requests[1].Is_null());
                send(e, 4);
                Status[] some = Request.Waitsome(requests);
                assertArrayEquals(ints(1, 4, 4), ints(some.length, some[0].index, some[0].tag));
                send(e, 1);
                Status[] all = Request.Waitall(requests);
                assertArrayEquals(ints(5, 1), ints(all.length, all[1].tag));
                assertSame(MPI.EMPTY_STATUS, all[0]);
                e.assertHolds(in, 0, 1, 2, 0, 4);
                assertEquals(MPI.UNDEFINED, Request.Waitany(requests).index);
                assertNull(Request.Waitsome(requests));
                assertSame(MPI.EMPTY_STATUS, requests[1].Wait());
                assertSame(MPI.EMPTY_STATUS, requests[1].Test());
            }
        });
    }

    @Test
    void testsReturnNothingUntilSomethingIsDone() {
        Jobs.atEachSize(() -> {
            for (Element e : List.of(Element.ALL.get(4), Element.ALL.get(8))) {
                Object in = e.blank(5);
                Request[] requests = {null, receive(in, e, 1), receive(in, e, 2), receive(in, e, 3), receive(in, e, 4)};
                assertNull(requests[1].Test());
                assertNull(Request.Testany(requests));
                assertNull(Request.Testall(requests));
                assertEquals(0, Request.Testsome(requests).length);
                send(e, 1);
                assertEquals(1, first(Stream.generate(() -> requests[1].Test())).tag);
                send(e, 3);
                assertEquals(3, first(Stream.generate(() -> Request.Testany(requests))).index);
                send(e, 2);
                assertEquals(
                        2,
                        first(Stream.generate(() -> Request.Testsome(requests)).filter(s -> s.length > 0))[0].index);
                send(e, 4);
                assertEquals(4, first(Stream.generate(() -> Request.Testall(requests)))[4].tag);
                e.assertHolds(in, 0, 1, 2, 3, 4);
            }
        });
    }

    private static <T> T first(Stream<T> attempts) {
        return attempts.filter(Objects::nonNull).findFirst().orElseThrow();
    }

    @Test
    void aPersistentRequestSendsWhatTheBufferHoldsAtEachStart() {
        Jobs.atEachSize(() -> {
            for (Element e : Element.ALL) {
                Object out = e.blank(2);
                Object in = e.blank(3);
                Prequest[] both = {
                    world().Recv_init(in, 2, 1, e.type(), previous(), 0),
                    null,
                    world().Send_init(out, 1, 1, e.type(), next(), 0)
                };
                for (int round = 1; round < 4; round++) {
                    Array.set(out, 1, e.value().apply(round + rank()));
                    Prequest.Startall(both);
                    assertRefused("still active", both[0]::Start);
                    assertEquals(previous(), Request.Waitall(both)[0].source);
                    e.assertHolds(in, 0, 0, round + previous());
                    assertFalse(both[0].Is_null());
                }
                Request freed = both[0];
                freed.Free();
                assertTrue(freed.Is_null());
            }
        });
    }

    @Test
    void aCancelledOperationHasNoEffect() {
        Jobs.atEachSize(() -> {
            for (Element e : Element.ALL) {
                Object in = e.blank(2);
                Request receive = receive(in, e, 1);
                receive.Cancel();
                assertTrue(receive.Wait().Test_cancelled());
                Request send = world().Issend(e.of(0, 5), 1, 1, e.type(), next(), 2);
                send.Cancel();
                assertTrue(send.Wait().Test_cancelled());
                send(e, 1);
                assertFalse(world().Recv(in, 1, 1, e.type(), previous(), MPI.ANY_TAG)
                        .Test_cancelled());
                e.assertHolds(in, 0, 1);
                world().Barrier();
            }
        });
    }
}
