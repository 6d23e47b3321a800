package org.braidmpi.pml;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.bml.Bml;
import org.braidmpi.bml.btl.BtlProvider;
import org.braidmpi.bml.progress.Condition;
import org.braidmpi.btl.sm.SmProvider;
import org.braidmpi.btl.tcp.TcpProvider;
import org.braidmpi.rte.bootstrap.InProcessJob;
import org.braidmpi.testing.Seed;

/** One rank of a test job, at the level of the PML. */
final class Member {
    static final long CONTEXT = 8;

    final Bml bml;
    final Pml pml;
    final int rank;

    interface Body {
        void run(Member member) throws Exception;
    }

    private Member(Bml bml) {
        this.bml = bml;
        pml = new Pml(bml);
        rank = bml.peers().self();
    }

    /** {@code settings} are words such as {@code btl=tcp}. With no safety net, a lost wake-up hangs the test. */
    static void run(int size, String settings, Body body) {
        run(InProcessJob.onOneHost(size), settings, List.of(new SmProvider(), new TcpProvider()), body);
    }

    static void run(InProcessJob job, String words, List<BtlProvider> providers, Body body) {
        Map<String, String> given = new HashMap<>(Map.of("mpi_sleep_millis", "1000000", "mpi_spin_micros", "20"));
        Stream.of(words.split(" "))
                .filter(word -> !word.isEmpty())
                .forEach(word -> given.put(word.split("=")[0], word.split("=")[1]));
        job.run(bootstrap -> {
            try (Bml bml = Bml.open(bootstrap, Settings.of(given), providers)) {
                body.run(new Member(bml));
                bml.finish();
            }
        });
    }

    static byte[] payload(long number, int length) {
        byte[] bytes = new byte[length];
        new SplittableRandom(Seed.VALUE + number).nextBytes(bytes);
        return bytes;
    }

    SendRequest send(int dest, long tag, byte[] bytes) {
        return send(dest, CONTEXT, tag, bytes, bytes.length, false);
    }

    SendRequest send(int dest, long context, long tag, Object buffer, int length, boolean synchronous) {
        SendRequest request = pml.newSend();
        request.data().bindBytes(buffer, 0, length);
        request.start(dest, context, MatchKey.of(rank, tag), synchronous);
        return request;
    }

    RecvRequest receive(int source, long tag, byte[] bytes) {
        return receive(source, CONTEXT, tag, bytes);
    }

    RecvRequest receive(int source, long context, long tag, byte[] bytes) {
        RecvRequest request = pml.newReceive();
        request.data().bindBytes(bytes, 0, bytes.length);
        request.start(source, context, MatchKey.of(source, tag));
        return request;
    }

    <T extends Condition> T await(T condition) {
        bml.progress().await(condition);
        return condition;
    }

    /** Returns once the peer has handled everything that this rank sent to it before, and the other way round. */
    void meet(int peer) {
        SendRequest send = send(peer, 0, 0, null, 0, true);
        await(receive(peer, 0, 0, new byte[0])).recycle();
        await(send).recycle();
    }
}
