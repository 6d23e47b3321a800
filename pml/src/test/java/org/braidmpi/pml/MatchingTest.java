package org.braidmpi.pml;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import org.braidmpi.datatype.memory.Region;
import org.braidmpi.testing.Seed;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Posts and arrivals in a random order, against two plain lists. */
class MatchingTest {
    private record Envelope(long context, int source, int tag, int number) {
        boolean accepts(Envelope message) {
            return context == message.context
                    && (source == MatchKey.ANY || source == message.source)
                    && (tag == MatchKey.ANY || tag == message.tag);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3, 200})
    void everyMessageGoesToTheOldestReceiveThatFits(int variety) {
        Member.run(1, "", member -> {
            Random random = Seed.random(variety);
            PmlHandler inbound = new PmlHandler(member.pml);
            Region wire = Region.allocate(4);
            List<Envelope> posted = new ArrayList<>();
            List<Envelope> unexpected = new ArrayList<>();
            Map<Integer, RecvRequest> requests = new HashMap<>();
            for (int number = 0; number < 30_000; number++) {
                boolean post = random.nextInt(10) < (number / 1000 % 2 == 0 ? 2 : 8);
                Envelope next = new Envelope(
                        4L * random.nextInt(2),
                        post && random.nextInt(3) == 0 ? MatchKey.ANY : random.nextInt(variety),
                        post && random.nextInt(3) == 0 ? MatchKey.ANY : random.nextInt(variety),
                        number);
                if (post) {
                    RecvRequest request = member.pml.newReceive();
                    request.data().bindBytes(new int[1], 0, 4);
                    request.start(RecvRequest.ANY_PEER, next.context, MatchKey.of(next.source, next.tag));
                    requests.put(number, request);
                } else {
                    wire.putInt(0, number);
                    inbound.onFragment(
                            0, PmlHeaders.EAGER, next.context, MatchKey.of(next.source, next.tag), 4, wire, 0, 4);
                }
                Optional<Envelope> partner = (post ? unexpected : posted)
                        .stream()
                                .filter(other -> post ? next.accepts(other) : other.accepts(next))
                                .findFirst();
                if (partner.isPresent()) {
                    (post ? unexpected : posted).remove(partner.get());
                    assertReceived(post ? partner.get() : next, requests.remove(post ? number : partner.get().number));
                } else {
                    (post ? posted : unexpected).add(next);
                }
                if (!posted.isEmpty() && random.nextInt(20) == 0) {
                    RecvRequest victim = requests.remove(posted.remove(random.nextInt(posted.size())).number);
                    victim.cancel();
                    assertTrue(victim.isDone() && victim.isCancelled());
                    victim.recycle();
                }
            }
            assertEquals(posted.size(), member.pml.postedReceives().size());
            assertEquals(unexpected.size(), member.pml.unexpectedMessages().size());
        });
    }

    private static void assertReceived(Envelope message, RecvRequest request) {
        assertTrue(request.isDone());
        assertEquals(
                message,
                new Envelope(
                        request.context(),
                        request.source(),
                        request.tag(),
                        ((int[]) request.data().storage())[0]));
        request.recycle();
    }
}
