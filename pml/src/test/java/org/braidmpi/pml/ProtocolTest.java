package org.braidmpi.pml;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.JobFailed;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.bml.btl.BtlProvider;
import org.braidmpi.btl.sm.SmProvider;
import org.braidmpi.btl.tcp.TcpProvider;
import org.braidmpi.btl.testkit.FaultyProvider;
import org.braidmpi.datatype.memory.Region;
import org.braidmpi.rte.bootstrap.InProcessJob;
import org.braidmpi.testing.Seed;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class ProtocolTest {
    private static final int EAGER_LIMIT = 64 << 10;
    private static final int[] SIZES = {
        0, 1, 32, 33, 256, 257, 8192, 8193, EAGER_LIMIT - 1, EAGER_LIMIT, EAGER_LIMIT + 1, 300_001
    };

    static Stream<String> configurations() {
        return Stream.of(
                "btl=sm",
                "btl=tcp",
                "btl=sm pml_eager_limit=0",
                "btl=tcp pml_eager_limit=0",
                "btl=sm btl_sm_segment_size=1 pml_unexpected_limit=0");
    }

    /** Every rank sends a random batch to every rank, itself included; each sender's messages must come in order. */
    @ParameterizedTest
    @MethodSource("configurations")
    void messagesOfAnySizeKeepTheirOrderAtOneToNineRanks(String settings) {
        for (int size = 1; size <= 9; size++) {
            String faults = size % 2 == 0 ? "" : "refuse=0.2,short=0.5,delay=0.02,seed=" + Seed.VALUE;
            List<BtlProvider> providers = List.of(
                    new FaultyProvider(new SmProvider(), faults), new FaultyProvider(new TcpProvider(), faults));
            Member.run(InProcessJob.onOneHost(size), settings, providers, ProtocolTest::exchangeRandomBatches);
        }
    }

    private static byte[] message(int from, int to, int number) {
        long stream = (from * 10L + to) * 1000 + number;
        return Member.payload(stream, SIZES[Seed.random(stream).nextInt(SIZES.length)]);
    }

    private static void exchangeRandomBatches(Member member) {
        int size = member.bml.peers().count();
        int each = 2 + 30 / size / size;
        Random random = Seed.random(member.rank);
        List<SendRequest> sends = new ArrayList<>();
        List<RecvRequest> receives = new ArrayList<>();
        for (int sent = 0; sent < each * size || receives.size() < each * size; ) {
            if (sent < each * size && random.nextBoolean()) {
                byte[] bytes = message(member.rank, sent % size, sent / size);
                sends.add(member.send(
                        sent % size, Member.CONTEXT, sent / size, bytes, bytes.length, random.nextInt(4) == 0));
                sent++;
            } else if (receives.size() < each * size) {
                receives.add(member.receive(MatchKey.ANY, MatchKey.ANY, new byte[300_016]));
            }
            for (int polls = random.nextInt(3); polls > 0; polls--) {
                member.bml.progress().poll();
            }
        }
        int[] next = new int[size];
        for (RecvRequest receive : receives) {
            member.await(receive);
            assertEquals(next[receive.source()]++, receive.tag());
            byte[] expected = message(receive.source(), member.rank, receive.tag());
            assertEquals(expected.length, receive.bytes());
            assertArrayEquals(
                    Arrays.copyOf(expected, 300_016), (byte[]) receive.data().storage());
        }
        sends.forEach(member::await);
    }

    @ParameterizedTest
    @MethodSource("configurations")
    void aTruncatedMessageFillsTheBufferAndHarmsNoOther(String settings) {
        Member.run(2, settings, member -> {
            for (int size : SIZES) {
                for (int room : new int[] {0, size / 2, Math.max(0, size - 1)}) {
                    if (member.rank == 0) {
                        member.await(member.send(1, size, Member.payload(size, size)));
                    } else {
                        byte[] got = new byte[room];
                        MpiError error =
                                member.await(member.receive(0, size, got)).error();
                        assertEquals(
                                room < size ? ErrorClass.TRUNCATE : null, error == null ? null : error.errorClass());
                        assertArrayEquals(Arrays.copyOf(Member.payload(size, size), room), got);
                    }
                }
            }
        });
    }

    @ParameterizedTest
    @CsvSource({"sm,65536", "sm,1", "tcp,65536", "tcp,16"})
    void twoRanksThatEachSend64KiBFirstNeverDeadlock(String btl, int piece) {
        Member.run(2, "btl=" + btl, member -> {
            byte[] bytes = Member.payload(0, piece);
            byte[] got = new byte[piece];
            for (int round = 0; round < (piece == EAGER_LIMIT ? 200 : 3); round++) {
                for (int sent = 0; sent < EAGER_LIMIT; sent += piece) {
                    member.await(member.send(1 - member.rank, 0, bytes)).recycle();
                }
                for (int received = 0; received < EAGER_LIMIT; received += piece) {
                    member.await(member.receive(1 - member.rank, 0, got)).recycle();
                    assertArrayEquals(bytes, got);
                }
                member.meet(1 - member.rank);
            }
        });
    }

    @Test
    void aHundredThousandSendsCanBeReceivedLastFirstInBoundedMemory() {
        int count = 100_000;
        Member.run(2, "pml_unexpected_limit=1m", member -> {
            List<SendRequest> sends = new ArrayList<>();
            for (int tag = 0; member.rank == 0 && tag < count; tag++) {
                sends.add(member.send(1, tag, Member.payload(tag, 100)));
            }
            member.meet(1 - member.rank);
            if (member.rank == 1) {
                List<UnexpectedMessage> waiting = member.pml.unexpectedMessages();
                assertEquals(count, waiting.size());
                assertTrue(
                        waiting.stream().mapToLong(message -> message.arrived).sum() <= 1 << 20);
                byte[] got = new byte[100];
                for (int tag = count - 1; tag >= 0; tag--) {
                    member.await(member.receive(0, tag, got)).recycle();
                    assertArrayEquals(Member.payload(tag, 100), got);
                }
            }
            sends.forEach(member::await);
        });
    }

    @ParameterizedTest
    @MethodSource("configurations")
    void aSendIsCancelledOnlyWhileUnmatched(String settings) {
        Member.run(2, settings, member -> {
            member.meet(1 - member.rank);
            for (int size : SIZES) {
                byte[] got = new byte[size];
                RecvRequest matched = member.rank == 1 ? member.await(member.receive(0, 2, got)) : null;
                if (member.rank == 0) {
                    SendRequest unwanted = member.send(1, Member.CONTEXT, 1, new byte[size], size, true);
                    member.bml.progress().poll();
                    assertFalse(unwanted.isDone(), "a synchronous send waits for its receive");
                    unwanted.cancel();
                    assertTrue(member.await(unwanted).isCancelled());
                    SendRequest wanted =
                            member.await(member.send(1, Member.CONTEXT, 2, Member.payload(1, size), size, true));
                    wanted.cancel();
                    assertFalse(wanted.isCancelled());
                } else {
                    matched.cancel();
                    assertFalse(matched.isCancelled());
                    assertArrayEquals(Member.payload(1, size), got);
                }
            }
            member.meet(1 - member.rank);
            assertNull(member.pml.peek(Member.CONTEXT, MatchKey.of(MatchKey.ANY, MatchKey.ANY)));
        });
    }

    @Test
    void aSharedBufferIsFetchedWhileItsSenderMakesNoCall() {
        int size = 1 << 20;
        CountDownLatch received = new CountDownLatch(1);
        Member.run(2, "btl=sm", member -> {
            if (member.rank == 0) {
                ByteBuffer buffer = member.bml.segments().heap().allocate(size).put(0, Member.payload(0, size));
                SendRequest send = member.send(1, Member.CONTEXT, 0, buffer, size, false);
                received.await();
                member.await(send);
            } else {
                byte[] got = new byte[size];
                member.await(member.receive(0, 0, got));
                received.countDown();
                assertArrayEquals(Member.payload(0, size), got);
            }
        });
    }

    @Test
    void onASlowLinkASegmentWhoseReceiveIsDueNeedsNoAnswer() {
        byte[] message = Member.payload(0, 200 << 10);
        Member.run(2, "btl=tcp", member -> {
            if (member.rank == 0) {
                SendRequest send = member.pml.newSend();
                send.data().bindBytes(message, 0, message.length);
                send.setReceiveIsDue();
                send.start(1, Member.CONTEXT, MatchKey.of(0, 0), false);
                member.await(send).recycle();
                member.meet(1);
            } else {
                member.meet(0);
                byte[] got = new byte[message.length];
                member.await(member.receive(0, 0, got));
                assertArrayEquals(message, got);
            }
        });
    }

    /** A refused put stands for a sender that cannot map the receiver's buffer. */
    @ParameterizedTest
    @ValueSource(strings = {"", "refuse=0.5,seed="})
    void aWaitingSenderCopiesHalfOfASharedBufferAndNothingBeyondIt(String faults) {
        List<BtlProvider> providers =
                List.of(new FaultyProvider(new SmProvider(), faults.isEmpty() ? "" : faults + Seed.VALUE));
        int capacity = 3 << 20;
        Member.run(InProcessJob.onOneHost(2), "", providers, member -> {
            ByteBuffer buffer = member.bml.segments().heap().allocate(capacity);
            Random random = Seed.random();
            for (int round = 0; round < 12; round++) {
                int length = capacity / 2 + random.nextInt(capacity / 2);
                int room = round % 3 == 0 ? length - 1 - random.nextInt(1000) : capacity;
                byte[] message = Member.payload(round, length);
                if (member.rank == 0) {
                    SendRequest send = member.pml.newSend();
                    send.data().bindBytes(buffer.put(0, message), 0, length);
                    send.setCallerWaits();
                    send.start(1, Member.CONTEXT, MatchKey.of(0, round), false);
                    member.meet(1);
                    member.await(send).recycle();
                } else {
                    RecvRequest receive = member.pml.newReceive();
                    receive.data().bindBytes(buffer.put(0, new byte[capacity]), 0, room);
                    if (round % 2 == 0) {
                        member.meet(0);
                    }
                    receive.start(0, Member.CONTEXT, MatchKey.of(0, round));
                    if (round % 2 != 0) {
                        member.meet(0);
                    }
                    assertEquals(room < length, member.await(receive).error() != null);
                    byte[] expected = Arrays.copyOf(Arrays.copyOf(message, Math.min(room, length)), capacity);
                    assertEquals(-1, ByteBuffer.wrap(expected).mismatch(buffer), "round " + round);
                    receive.recycle();
                }
            }
        });
    }

    @Test
    void fragmentsThatNoSoundPeerSendsEndTheJob() {
        long[][] frames = {
            {PmlHeaders.EAGER, 0, 0, -1},
            {PmlHeaders.EAGER, 0, 0, 4},
            {PmlHeaders.EAGER, 0, 0, 1L << 40},
            {PmlHeaders.MORE, 0, 0, 0},
            {PmlHeaders.CTS, 5, 0, 0},
            {PmlHeaders.DATA, -1, 0, 0},
            {PmlHeaders.EXPOSED, 0, 0, 0},
            {PmlHeaders.HELP, 0, 0, 8},
            {PmlHeaders.HELPED, 0, 1, 0},
            {PmlHeaders.CANCELLED, 1L << 33, 0, 0},
            {0xf0, 0, 0, 0}
        };
        for (long[] frame : frames) {
            InProcessJob.Aborted end = assertThrows(
                    InProcessJob.Aborted.class,
                    () -> Member.run(
                            1,
                            "",
                            member -> new PmlHandler(member.pml)
                                    .onFragment(
                                            0,
                                            (int) frame[0],
                                            frame[1],
                                            frame[2],
                                            frame[3],
                                            Region.allocate(8),
                                            0,
                                            8)));
            assertInstanceOf(JobFailed.class, end.getCause(), Arrays.toString(frame));
        }
    }
}
