package org.braidmpi.btl.openib;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;

import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.bml.btl.BtlProvider;
import org.braidmpi.bml.progress.Operation;
import org.braidmpi.datatype.type.Type;
import org.braidmpi.rte.bootstrap.InProcessJob;
import org.braidmpi.runtime.comm.Rank;
import org.braidmpi.runtime.instance.Instance;

/** Jobs of whole ranks, as threads, in which every pair exchanges messages and checks them. */
public final class RankJob {
    private RankJob() {}

    /** Returns the transport of each pair, as "0-1 openib", having checked that both ends agree. */
    public static List<String> exchange(int size, Settings settings, List<BtlProvider> providers, int... lengths) {
        Set<String> routes = Collections.synchronizedSet(new TreeSet<>());
        InProcessJob.onOneHost(size).run(bootstrap -> {
            try (Rank rank = Instance.open(bootstrap, settings, providers, Rank.THREAD_SINGLE)) {
                int self = bootstrap.layout().rank();
                rank.enter("test");
                for (int peer = 0; peer < size; peer++) {
                    if (peer != self) {
                        for (int length : lengths) {
                            exchange(rank, peer, length);
                        }
                        String pair = Math.min(self, peer) + "-" + Math.max(self, peer);
                        routes.add(pair + " "
                                + Instance.of(rank).transports().route(peer).btl());
                    }
                }
                rank.finish();
            }
        });
        assertEquals(size * (size - 1) / 2, routes.size(), routes::toString);
        return List.copyOf(routes);
    }

    /** From arrays and direct buffers, into both. */
    private static void exchange(Rank rank, int peer, int length) {
        int self = rank.layout().rank();
        for (int sort = 0; sort < 4; sort++) {
            ByteBuffer out = sort < 2 ? ByteBuffer.allocate(length) : ByteBuffer.allocateDirect(length);
            ByteBuffer in = sort % 2 == 0 ? ByteBuffer.allocate(length) : ByteBuffer.allocateDirect(length);
            out.put(0, SteppedRank.payload(4L * self + sort, length));
            Operation done = rank.pointToPoint()
                    .sendReceive(rank.world(), out, 0, length, Type.BYTE, peer, 0, in, 0, length, Type.BYTE, peer, 0);
            assertNull(done.error());
            assertEquals(ByteBuffer.wrap(SteppedRank.payload(4L * peer + sort, length)), in);
        }
    }
}
