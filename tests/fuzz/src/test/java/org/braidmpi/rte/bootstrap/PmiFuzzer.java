package org.braidmpi.rte.bootstrap;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.braidmpi.base.codec.FieldWriter;
import org.braidmpi.fuzz.Fuzzer;

/** Starts rank 1 of 2 under a launcher that answers each command with the input's next line. */
public final class PmiFuzzer implements Fuzzer {
    private static final int PATIENCE_SECONDS = 10;

    @Override
    public void feed(byte[] input) {
        Launcher launcher = new Launcher(input);
        try {
            PmiClient client = PmiClient.open(new PmiChannel(launcher, launcher.commands), 1, 2, PATIENCE_SECONDS);
            PmiStart start = PmiStart.exchange(client, PATIENCE_SECONDS);
            assertEquals(2, start.layout().size());
            assertEquals(Bootstraps.SECRET_LENGTH, start.secret().length);
            assertTrue(IntStream.of(start.layout().nodes()).allMatch(node -> node == 0 || node == 1));
        } catch (IOException | IllegalArgumentException refusal) {
            assertFalse(refusal.getMessage().contains("with silence for"), refusal.getMessage());
        } finally {
            launcher.answers.add("");
        }
    }

    @Override
    public List<byte[]> samples() {
        byte[] introduction = new FieldWriter()
                .integer(BootstrapFrame.VERSION)
                .text("a")
                .bytes(new byte[] {3})
                .longInteger(7)
                .bytes(new byte[Bootstraps.SECRET_LENGTH])
                .toBytes();
        String value = "cmd=get_result rc=0 value=."
                + java.util.Base64.getUrlEncoder().withoutPadding().encodeToString(introduction) + "\n";
        String start =
                "cmd=response_to_init rc=0\ncmd=maxes vallen_max=1024\ncmd=my_kvsname kvsname=k\ncmd=put_result rc=0\n";
        String end = "cmd=appnum appnum=0\ncmd=universe_size size=2\n";
        return Stream.of(
                        start + "cmd=get_result rc=0 value=(vector,(0,2,1))\n" + value.repeat(2) + end,
                        start + "cmd=get_result rc=-1\n" + value.repeat(5) + end)
                .map(text -> text.getBytes(StandardCharsets.US_ASCII))
                .toList();
    }

    /** The stream of answers. An empty one ends it. */
    private static final class Launcher extends InputStream {
        final BlockingQueue<String> answers = new LinkedBlockingQueue<>();
        final OutputStream commands = new java.io.ByteArrayOutputStream() {
            @Override
            public void write(byte[] command) {
                // To wait out the time limit of a barrier would only slow the search.
                boolean barrier = new String(command, StandardCharsets.US_ASCII).startsWith("cmd=barrier_in");
                answers.add(barrier ? "cmd=barrier_out\n" : script.hasNext() ? script.next() + "\n" : "");
            }
        };
        private final Iterator<String> script;
        private InputStream answer = InputStream.nullInputStream();

        Launcher(byte[] input) {
            script = List.of(new String(input, StandardCharsets.ISO_8859_1).split("\n"))
                    .iterator();
        }

        @Override
        public int read(byte[] into, int offset, int length) throws IOException {
            if (answer.available() == 0) {
                String next = Objects.requireNonNullElse(PmiClient.take(answers, PATIENCE_SECONDS), "");
                answer = new java.io.ByteArrayInputStream(next.getBytes(StandardCharsets.ISO_8859_1));
            }
            return answer.read(into, offset, length);
        }

        @Override
        public int read() throws IOException {
            byte[] one = new byte[1];
            return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
        }
    }
}
