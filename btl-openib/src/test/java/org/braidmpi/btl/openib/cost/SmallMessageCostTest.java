package org.braidmpi.btl.openib.cost;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.braidmpi.base.error.Unavailable;
import org.junit.jupiter.api.Test;

class SmallMessageCostTest {
    @Test
    void aSmallMessageTakesOnePostAndOnePollAndAllocatesNothing() throws Unavailable {
        try (SmallMessageCost benchmark = new SmallMessageCost()) {
            benchmark.measure(3200);
            SmallMessageCost.Cost cost = benchmark.measure(32_000);
            assertEquals(1, cost.sendPosts());
            assertEquals(1, cost.fruitfulPolls());
            assertEquals(1.0 / 16, cost.receivePosts());
            assertEquals(0, cost.allocatedBytes(), 0.1, "less than one object in a hundred messages");
        }
    }
}
