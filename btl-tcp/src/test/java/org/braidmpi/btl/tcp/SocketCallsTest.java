package org.braidmpi.btl.tcp;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.Arrays;
import org.braidmpi.datatype.pack.Cursor;
import org.braidmpi.rte.control.Sockets;
import org.braidmpi.testing.Seed;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SocketCallsTest {
    private SocketCalls calls;
    private SocketChannel near;
    private SocketChannel far;

    @BeforeEach
    void connect() throws IOException {
        assumeTrue(System.getProperty("os.name").equals("Linux"), "needs Linux");
        calls = new SocketCalls();
        try (ServerSocketChannel door =
                ServerSocketChannel.open().bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))) {
            near = SocketChannel.open(door.getLocalAddress());
            far = door.accept();
        }
    }

    @AfterEach
    void close() {
        Sockets.discard(near);
        Sockets.discard(far);
    }

    @Test
    void bytesGoFromAnyOffsetToAnyOffsetAndNoFurther() throws IOException {
        long[] out = Seed.random().longs(1000).toArray();
        long[] in = new long[out.length + 2];
        int socket = calls.descriptorOf(far);
        assertEquals(
                8000,
                calls.send(calls.descriptorOf(near), out, 0, 3, true)
                        + calls.send(calls.descriptorOf(near), out, 3, 7997, false));
        for (int done = 0; done < 8000; ) {
            done += calls.receive(socket, in, 8 + done, Math.min(13, 8000 - done));
        }
        assertArrayEquals(out, Arrays.copyOfRange(in, 1, in.length - 1));
        assertEquals(0, in[0] | in[in.length - 1]);
    }

    /** The channels are in blocking mode, and a call that blocked would stop the collector. */
    @Test
    void noCallBlocks() throws IOException {
        byte[] bytes = new byte[1 << 20];
        int socket = calls.descriptorOf(near);
        assertEquals(0, calls.receive(socket, bytes, 0, bytes.length));
        int full = 0;
        for (int i = 0; i < 200; i++) {
            full += calls.send(socket, bytes, 0, bytes.length, false) == 0 ? 1 : 0;
        }
        assertTrue(full > 0);
    }

    @Test
    void theEndOfTheStreamIsReported() throws IOException {
        int socket = calls.descriptorOf(near);
        far.close();
        assertEquals(-1, near.read(ByteBuffer.allocate(1)));
        assertThrows(EOFException.class, () -> calls.receive(socket, new byte[8], 0, 8));
    }

    @Test
    void aDescriptorThatIsUsedAgainIsNotMistaken() throws IOException {
        calls.descriptorOf(near);
        SocketCalls earlier = calls;
        close();
        connect();
        assertEquals(calls.descriptorOf(far), earlier.descriptorOf(far));
        assertTrue(earlier.descriptorOf(near) != SocketCalls.NONE);
    }

    @Test
    void onlyARunWithinItsArrayIsCovered() {
        assertTrue(PinnedSocket.covers(new Cursor().bindBytes(new int[4], 4, 12), 12));
        assertFalse(PinnedSocket.covers(new Cursor().bindBytes(new int[4], 4, 13), 13));
        assertFalse(PinnedSocket.covers(new Cursor().bindBytes(new boolean[8], 0, 8), 8));
        assertFalse(PinnedSocket.covers(new Cursor().bindBytes(ByteBuffer.allocateDirect(8), 0, 8), 8));
    }
}
