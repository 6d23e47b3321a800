package org.braidmpi.btl.tcp;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.braidmpi.base.error.JobFailed;
import org.braidmpi.base.error.Unavailable;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.bml.Bml;
import org.braidmpi.bml.btl.Btl;
import org.braidmpi.bml.btl.BtlContext;
import org.braidmpi.bml.btl.BtlProvider;
import org.braidmpi.bml.btl.Protocol;
import org.braidmpi.datatype.memory.Region;
import org.braidmpi.datatype.reduce.Operator;
import org.braidmpi.datatype.type.Type;
import org.braidmpi.datatype.type.TypeCodec;
import org.braidmpi.datatype.type.Types;
import org.braidmpi.fuzz.Fuzzer;
import org.braidmpi.osc.remote.ExposedMemory;
import org.braidmpi.osc.remote.RemoteMemory;
import org.braidmpi.pml.MatchKey;
import org.braidmpi.pml.Pml;
import org.braidmpi.pml.RecvRequest;
import org.braidmpi.pml.SendRequest;
import org.braidmpi.rte.bootstrap.InProcessJob;

/**
 * Cuts a TCP stream into frames, and hands them to a rank that has receives, a send, a get and a window outstanding.
 * The job may fail, but no byte outside those buffers may change.
 */
public final class FrameFuzzer implements Fuzzer {
    private static final int CONTEXT = 8;
    private static final int OPEN = 256;

    private final SocketBuffers chunks = new SocketBuffers();

    @Override
    public void feed(byte[] input) {
        Door door = new Door();
        byte[] memory = new byte[3 * OPEN];
        try (Bml bml = Bml.open(InProcessJob.onOneHost(1).bootstrap(0), Settings.DEFAULTS, List.of(door))) {
            expose(bml, memory);
            FrameReader reader = new FrameReader(Channels.newChannel(new ByteArrayInputStream(input)), chunks, 1024);
            while (reader.hasFrame() || reader.fill(input.length % 2 == 0)) {
                if (reader.hasFrame()) {
                    deliver(reader.region(), reader.next(), door.context);
                }
                reader.settle();
            }
        } catch (IOException | JobFailed refusal) {
            assertArrayEquals(new byte[OPEN], Arrays.copyOf(memory, OPEN));
            assertArrayEquals(new byte[OPEN], Arrays.copyOfRange(memory, 2 * OPEN, 3 * OPEN));
        }
    }

    private static void expose(Bml bml, byte[] memory) {
        Pml pml = new Pml(bml);
        for (int tag = 0; tag < 2; tag++) {
            RecvRequest receive = pml.newReceive();
            receive.data().bindBytes(memory, OPEN, OPEN);
            receive.start(0, CONTEXT, MatchKey.of(0, tag));
        }
        SendRequest send = pml.newSend();
        send.data().bindBytes(memory, OPEN, OPEN);
        send.start(0, CONTEXT + 1, MatchKey.of(0, 0), true);
        RemoteMemory remote = new RemoteMemory(bml);
        ExposedMemory area = remote.open();
        area.add(new ExposedMemory.Stretch(memory, OPEN, 0, OPEN));
        remote.reach(0, 0, area.id(), OPEN).get(new byte[OPEN], Type.BYTE, 0, Type.BYTE, OPEN, null);
    }

    private static void deliver(Region from, int at, BtlContext to) {
        to.deliver(
                0,
                from.getInt(at + FrameLayout.KIND),
                from.getLong(at + FrameLayout.H0),
                from.getLong(at + FrameLayout.H1),
                from.getLong(at + FrameLayout.H2),
                from,
                at + FrameLayout.HEADER,
                from.getInt(at) & FrameLayout.LENGTH_MASK);
    }

    /** Each type of fragment of each protocol, alone and after one that begins a message or defines a datatype. */
    @Override
    public List<byte[]> samples() {
        byte[] type = TypeCodec.encode(Types.vector(3, 1, 2, Type.INT));
        int window = Protocol.REMOTE_MEMORY | 1 << Protocol.SPARE_SHIFT;
        long layout = 1 << 15;
        long sumOfInts = (long) Operator.SUM.ordinal() << 22 | (long) TypeCodec.codeOf(Type.INT) << 27;
        List<byte[]> samples = new ArrayList<>();
        for (int kind = 0; kind < 13 << Protocol.TYPE_SHIFT; kind += 1 << Protocol.TYPE_SHIFT) {
            samples.add(frame(kind, CONTEXT, MatchKey.of(0, 1), 16, new byte[16]));
            samples.add(join(
                    frame(1 << Protocol.TYPE_SHIFT, CONTEXT, MatchKey.of(0, 0), 64, new byte[0]),
                    frame(kind, 0, 0, 0, new byte[16])));
            samples.add(frame(window | kind, 0, 16, sumOfInts, new byte[16]));
            samples.add(join(
                    frame(window | 4 << Protocol.TYPE_SHIFT, 0, type.length, layout, type),
                    frame(window | kind, 8, 24, layout | sumOfInts, new byte[24])));
        }
        return samples;
    }

    private static byte[] frame(int kind, long h0, long h1, long h2, byte[] payload) {
        Region frame = Region.allocate(FrameLayout.size(payload.length));
        FrameLayout.putHeader(frame, 0, payload.length, kind, h0, h1, h2);
        byte[] bytes = new byte[FrameLayout.size(payload.length)];
        frame.bytes().put(FrameLayout.HEADER, payload).get(0, bytes);
        return bytes;
    }

    private static byte[] join(byte[] first, byte[] second) {
        return ByteBuffer.allocate(first.length + second.length)
                .put(first)
                .put(second)
                .array();
    }

    /** Only keeps the way in that a transport is given. */
    private static final class Door implements BtlProvider {
        BtlContext context;

        @Override
        public String name() {
            return "fuzz";
        }

        @Override
        public Btl open(BtlContext given) throws Unavailable {
            context = given;
            throw new Unavailable("it carries nothing");
        }

        @Override
        public List<String> describe(Settings settings) {
            return List.of();
        }
    }
}
