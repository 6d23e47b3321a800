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
import static org.junit.jupiter.api.Assertions.assertNotSame;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class MessagesTest {
    private interface Blocking {
        void send(Object buf, int offset, int count, Datatype type, int dest, int tag);
    }

    private interface Starting<R> {
        R send(Object buf, int offset, int count, Datatype type, int dest, int tag);
    }

    @Test
    void everyModeAndFormCarriesEveryElement() {
        Jobs.atEachSize(() -> {
            Comm w = world();
            MPI.Buffer_attach(new byte[1]);
            MPI.Buffer_attach(ByteBuffer.allocate(1000 + MPI.BSEND_OVERHEAD));
            List<Blocking> ways = new ArrayList<>(List.of(
                    (b, o, c, t, d, g) -> w.Send(b, o, c, t, d, g),
                    (b, o, c, t, d, g) -> w.Ssend(b, o, c, t, d, g),
                    (b, o, c, t, d, g) -> w.Bsend(b, o, c, t, d, g),
                    (b, o, c, t, d, g) -> w.Rsend(b, o, c, t, d, g)));
            for (Starting<Request> way : List.<Starting<Request>>of(w::Isend, w::Issend, w::Ibsend, w::Irsend)) {
                ways.add((b, o, c, t, d, g) -> way.send(b, o, c, t, d, g).Wait());
            }
            for (Starting<Prequest> way :
                    List.<Starting<Prequest>>of(w::Send_init, w::Ssend_init, w::Bsend_init, w::Rsend_init)) {
                ways.add((b, o, c, t, d, g) -> {
                    Prequest request = way.send(b, o, c, t, d, g);
                    request.Start();
                    request.Wait();
                });
            }
            for (Blocking way : ways) {
                for (Element e : Element.ALL) {
                    Object in = e.blank(6);
                    Request receive = w.Irecv(in, 2, 4, e.type(), previous(), MPI.ANY_TAG);
                    way.send(e.of(9, rank() + 1, 5, 7, 9), 1, 3, e.type(), next(), 40 + rank());
                    Status status = receive.Wait();
                    e.assertHolds(in, 0, 0, previous() + 1, 5, 7, 0);
                    assertArrayEquals(
                            ints(previous(), 40 + previous(), 3, 3, 3),
                            ints(
                                    status.source,
                                    status.tag,
                                    status.count,
                                    status.Get_count(e.type()),
                                    status.Get_elements(e.type())));
                }
            }
            MPI.Buffer_detach();
            assertRefused("none is attached", () -> w.Bsend(new int[10_000], 0, 10_000, MPI.INT, next(), 0));
        });
    }

    @Test
    void aProbeCountsAndLeavesTheMessage() {
        Jobs.atEachSize(() -> {
            for (Element e : Element.ALL) {
                assertNull(world().Iprobe(MPI.ANY_SOURCE, 99));
                world().Send(e.of(9, 1, 2, 4), 1, 3, e.type(), next(), 7);
                Status seen = world().Probe(MPI.ANY_SOURCE, 7);
                assertEquals(previous(), seen.source);
                assertEquals(3, seen.Get_count(e.type()));
                assertEquals(MPI.UNDEFINED, seen.Get_count(Datatype.Contiguous(2, e.type())));
                assertEquals(3, seen.Get_elements(Datatype.Contiguous(2, e.type())));
                assertEquals(7, world().Iprobe(previous(), 7).tag);
                Object in = e.blank(5);
                world().Recv(in, 2, 3, e.type(), seen.source, seen.tag).free();
                e.assertHolds(in, 0, 0, 1, 2, 4);
            }
        });
    }

    @Test
    void sendrecvMayUseOneArray() {
        Jobs.atEachSize(() -> {
            for (Element e : Element.ALL) {
                Object buf = e.of(9, rank() + 1, 7, 8, 9);
                assertEquals(
                        previous(),
                        world().Sendrecv(buf, 1, 2, e.type(), next(), 1, buf, 2, 2, e.type(), previous(), 1).source);
                e.assertHolds(buf, 9, rank() + 1, previous() + 1, 7, 9);
                assertEquals(2, world().Sendrecv_replace(buf, 1, 1, e.type(), previous(), 2, next(), 2).tag);
                e.assertHolds(buf, 9, next() + 1, previous() + 1, 7, 9);
            }
            int[] large = IntStream.range(0, 200_001).map(i -> i + rank()).toArray();
            world().Sendrecv_replace(large, 1, 200_000, MPI.INT, next(), 0, previous(), 0);
            assertArrayEquals(
                    IntStream.range(0, 200_001)
                            .map(i -> i == 0 ? rank() : i + previous())
                            .toArray(),
                    large);
        });
    }

    @Test
    void procNullIsNobody() {
        Jobs.atEachSize(() -> {
            for (Element e : Element.ALL) {
                Object buf = e.of(1, 2);
                world().Send(buf, -5, 2, e.type(), MPI.PROC_NULL, 0);
                world().Isend(buf, 1, 1, e.type(), MPI.PROC_NULL, 0).Wait();
                Status status = world().Recv(buf, 1, 1, e.type(), MPI.PROC_NULL, 0);
                assertArrayEquals(
                        ints(MPI.PROC_NULL, MPI.ANY_TAG, 0),
                        ints(status.source, status.tag, status.Get_count(e.type())));
                e.assertHolds(buf, 1, 2);
            }
        });
    }

    @Test
    void aSendOf128KibDoesNotWaitForItsReceive() {
        Jobs.atEachSize(() -> {
            byte[] data = new byte[(128 << 10) + 1];
            data[128 << 10] = (byte) rank();
            world().Send(data, 1, 128 << 10, MPI.BYTE, next(), 0);
            world().Recv(data, 1, 128 << 10, MPI.BYTE, previous(), 0);
            assertEquals(previous(), data[128 << 10]);
        });
    }

    @Test
    void aShortIsendsBufferMayChangeAtOnceEvenIfTheTransportIsFull() {
        Jobs.withPeers(() -> {
            int[] out = new int[1001];
            double[][] rows = {null, new double[1]};
            List<Request> sends = new ArrayList<>();
            for (int i = 0; i < 400; i++) {
                Arrays.fill(out, i);
                rows[1][0] = i;
                sends.add(world().Isend(out, 1, 1000, MPI.INT, next(), 0));
                sends.add(world().Isend(rows, 1, 1, MPI.OBJECT, next(), 0));
            }
            for (int i = 0; i < 400; i++) {
                world().Recv(out, 1, 1000, MPI.INT, previous(), 0);
                world().Recv(rows, 1, 1, MPI.OBJECT, previous(), 0);
                assertArrayEquals(ints(i, i, i), ints(out[1], out[1000], (int) rows[1][0]));
            }
            Request.Waitall(sends.toArray(new Request[0]));
        });
    }

    @Test
    void aReceivesCountMayExceedItsArray() {
        Jobs.atEachSize(() -> {
            for (Element e : Element.ALL) {
                Object in = e.blank(3);
                world().Send(e.of(1, 2), 0, 2, e.type(), next(), 0);
                assertEquals(2, world().Recv(in, 1, 100, e.type(), previous(), 0).count);
                e.assertHolds(in, 0, 1, 2);
                world().Send(e.of(1, 2, 4), 0, 3, e.type(), next(), 0);
                assertRefused("Recv", () -> world().Recv(in, 1, 100, e.type(), previous(), 0));
            }
        });
    }

    @Test
    void objectsKeepTheirNullsAndSharedReferences() {
        Jobs.atEachSize(() -> {
            int[] row = {rank()};
            Object[] in = {"kept", "x", "x", "x", "x"};
            world().Send(new Object[] {0, row, null, row, List.of("a")}, 1, 4, MPI.OBJECT, next(), 0);
            world().Recv(in, 1, 4, MPI.OBJECT, previous(), 0);
            assertArrayEquals(new Object[] {"kept", ints(previous()), null, ints(previous()), List.of("a")}, in);
            assertSame(in[1], in[3]);
            assertNotSame(row, in[1]);
        });
    }

    @Test
    void aLargeMatrixTravelsRowByRow() {
        Jobs.withPeers(() -> {
            double[][] out = new double[9][];
            Arrays.setAll(
                    out,
                    i -> IntStream.range(0, 40_000)
                            .mapToDouble(j -> i * j + 0.5)
                            .toArray());
            double[][] in = new double[9][];
            world().Sendrecv(out, 1, 8, MPI.OBJECT, next(), 0, in, 1, 8, MPI.OBJECT, previous(), 0);
            out[0] = null;
            assertArrayEquals(out, in);
        });
    }

    @Test
    void threadsNeedNoAsking() {
        Jobs.withPeers(() -> {
            List<FutureTask<Integer>> tasks = new ArrayList<>();
            for (int t = 0; t < 4; t++) {
                int tag = t;
                tasks.add(new FutureTask<>(() -> {
                    assertFalse(MPI.isMainThread());
                    for (int i = 0; i < 50; i++) {
                        int[][] buf = {null, {tag, i}};
                        world().Sendrecv_replace(buf, 1, 1, MPI.OBJECT, next(), tag, previous(), tag);
                        world().Sendrecv_replace(buf[1], 1, 1, MPI.INT, next(), tag, previous(), tag);
                        assertArrayEquals(ints(tag, i), buf[1]);
                    }
                    return tag;
                }));
                new Thread(tasks.get(t)).start();
            }
            for (int t = 0; t < 4; t++) {
                assertEquals(t, tasks.get(t).get());
            }
        });
    }

    @Test
    void aSecondThreadGetsInWhileTheFirstWaits() {
        for (int round = 0; round < 12; round++) {
            int pauseMillis = round / 2 * 3;
            boolean inBarrier = round % 2 == 0;
            Jobs.run(2, () -> {
                int[] token = {0, 7};
                if (rank() == 1) {
                    world().Recv(token, 0, 1, MPI.INT, 0, 0);
                    world().Send(token, 0, 1, MPI.INT, 0, 0);
                    world().Barrier();
                    return;
                }
                FutureTask<Void> late = new FutureTask<>(() -> {
                    Thread.sleep(pauseMillis);
                    world().Send(token, 1, 1, MPI.INT, 1, 0);
                    return null;
                });
                new Thread(late).start();
                Request answer = world().Irecv(token, 0, 1, MPI.INT, 1, 0);
                if (!inBarrier) {
                    answer.Wait();
                }
                world().Barrier();
                answer.Wait();
                late.get();
                assertEquals(7, token[0]);
            });
        }
    }

    @Test
    void badArgumentsAreNamed() {
        Jobs.run(2, () -> {
            Comm w = world();
            assertRefused("dest is 2", () -> w.Send(ints(1), 0, 1, MPI.INT, 2, 0));
            assertRefused("dest is -2", () -> w.Isend(ints(1), 0, 1, MPI.INT, MPI.ANY_SOURCE, 0));
            assertRefused("source is -1", () -> w.Recv(ints(1), 0, 1, MPI.INT, -1, 0));
            assertRefused("tag is -1", () -> w.Irecv(ints(1), 0, 1, MPI.INT, 0, -1));
            assertRefused("tag is -2", () -> w.Send_init(ints(1), 0, 1, MPI.INT, 0, MPI.ANY_TAG));
            assertRefused("elements 1 to 1", () -> w.Send(ints(1), 1, 1, MPI.INT, 0, 0));
            assertRefused("elements -1 to -1", () -> w.Send(new String[1], -1, 1, MPI.OBJECT, 0, 0));
            assertRefused("needs a double[]", () -> w.Send(ints(1), 0, 1, MPI.DOUBLE, 0, 0));
            assertRefused("array of references", () -> w.Send(ints(1), 0, 1, MPI.OBJECT, 0, 0));
            assertRefused("datatype is null", () -> w.Send(ints(1), 0, 1, null, 0, 0));
            assertRefused("cannot be serialized", () -> w.Send(new Object[] {new Object()}, 0, 1, MPI.OBJECT, 0, 0));
            w.Send(ints(1), 0, 1, MPI.INT, next(), 0);
            assertRefused("sent other data", () -> w.Recv(new String[1], 0, 1, MPI.OBJECT, previous(), 0));
            w.Send(new Integer[] {1}, 0, 1, MPI.OBJECT, next(), 0);
            assertRefused("cannot hold the Integer", () -> w.Recv(new String[1], 0, 1, MPI.OBJECT, previous(), 0));
        });
    }
}
