package org.braidmpi.rte.bootstrap;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.braidmpi.base.codec.FieldReader;
import org.braidmpi.base.codec.FieldWriter;
import org.braidmpi.base.error.JobFailed;
import org.braidmpi.base.error.Unavailable;
import org.braidmpi.btl.openib.port.Gid;
import org.braidmpi.btl.openib.port.PortAddress;
import org.braidmpi.fuzz.Fuzzer;
import org.braidmpi.launcher.agent.FramePipe;
import org.braidmpi.launcher.agent.HostPlan;
import org.braidmpi.launcher.placement.Binding;

/** The frames between launcher, agents and ranks, and the addresses that ranks publish through them. */
public final class BootstrapFuzzer implements Fuzzer {
    private static final String HOSTS = ProcessMapping.format(new int[] {0, 0, 1, 1, 2});

    /** A larger job that is allowed reaches no new code, and its instrumented loops would starve the search. */
    private static final int MOST_RANKS_TRIED = 4096;

    @Override
    public void feed(byte[] input) throws Exception {
        byte[] bytes = Fuzzer.rest(input);
        int parser = Fuzzer.choice(input, 8);
        try {
            switch (parser) {
                case 0 -> readFrame(Arrays.copyOf(bytes, BootstrapFrame.HEADER_LENGTH));
                case 1 -> readWelcome(bytes);
                case 2 -> ConnectedProcess.readFrom(new FieldReader(bytes));
                case 3 -> Fuzzer.decode("launcher.agent.HostPlan", bytes);
                case 4 -> Fuzzer.decode("bml.BtlAddresses", bytes);
                case 5 -> Fuzzer.decode("btl.sm.SmAddress", bytes);
                case 6 -> PortAddress.decode(bytes).forEach(PortAddress::toString);
                default -> readLines(bytes);
            }
        } catch (IOException | IllegalArgumentException | JobFailed | Unavailable refusal) {
            Class<?> promised = parser == 0
                    ? IOException.class
                    : parser < 4 ? IllegalArgumentException.class : parser == 4 ? JobFailed.class : Unavailable.class;
            assertInstanceOf(promised, refusal);
        }
    }

    private static void readFrame(byte[] header) throws IOException {
        BootstrapFrame frame = BootstrapFrame.ofHeader(ByteBuffer.wrap(header));
        assertArrayEquals(header, Arrays.copyOf(frame.encode(), header.length));
    }

    private static void readWelcome(byte[] body) {
        Welcome welcome = Welcome.decode(body);
        if (welcome.size() > MOST_RANKS_TRIED && welcome.size() <= JobLayout.MOST_RANKS) {
            return;
        }
        JobLayout layout = welcome.layoutOf(1);
        assertTrue(layout.size() <= 1 << 20, "a job larger than the stated limit was taken");
        assertTrue(Arrays.binarySearch(layout.localRanks(), 1) >= 0);
        assertTrue(IntStream.of(layout.nodes()).allMatch(node -> node >= 0));
    }

    /** What ssh passes on. A reader that died without a word would leave mpirun waiting. */
    private static void readLines(byte[] bytes) throws Exception {
        CompletableFuture<String> end = new CompletableFuture<>();
        new FramePipe(false) {
            @Override
            protected void onFrame(BootstrapFrame frame) {}

            @Override
            protected void onText(String line) {}

            @Override
            protected void onLost(String problem) {
                end.complete(problem);
            }
        }.startReading(new java.io.ByteArrayInputStream(bytes));
        end.get(10, TimeUnit.SECONDS);
    }

    @Override
    public List<byte[]> samples() {
        FieldWriter guest = new FieldWriter();
        new ConnectedProcess(1, 2, 3, "a", "b", new Secret(new byte[32]), Map.of("key", new byte[3])).writeTo(guest);
        HostPlan plan = new HostPlan(
                1,
                new byte[32],
                5,
                5,
                HOSTS,
                List.of(new HostPlan.Program(List.of("java", "Main"), Map.of("A", "b"), "/work", true)),
                List.of(new HostPlan.Start(0, 0, "")),
                Map.of("C", "d"),
                Binding.NONE,
                0,
                false,
                false,
                false);
        Gid gid = new Gid(Gid.Kind.INFINIBAND, 0, new byte[16], 64);
        String line = "Welcome!\n<braid>"
                + java.util.Base64.getEncoder()
                        .encodeToString(BootstrapFrame.of(BootstrapFrame.Kind.NOTICE, 0, 0, "a")
                                .encode())
                + "\n";
        return List.of(
                Fuzzer.choosing(7, line.getBytes(StandardCharsets.US_ASCII)),
                Fuzzer.choosing(
                        0,
                        BootstrapFrame.of(BootstrapFrame.Kind.ABORT, 1, 2, "why")
                                .encode()),
                Fuzzer.choosing(1, new Welcome(1, new byte[32], 5, HOSTS, "a", 2, 0, 5).encode()),
                Fuzzer.choosing(2, guest.toBytes()),
                Fuzzer.choosing(3, plan.encode()),
                Fuzzer.choosing(4, new byte[] {0, 2, 's', 'm', 1, 0, 0, 0, 2, 7, 7}),
                Fuzzer.choosing(5, Arrays.copyOf(new byte[] {0, 1, 's'}, 29)),
                Fuzzer.choosing(
                        6,
                        PortAddress.encode(List.of(
                                new PortAddress("mlx5_0", 1, 2, false, 5, 100, 16, List.of(0xffff), List.of(gid))))));
    }
}
