package org.braidmpi.launcher.job;

import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.braidmpi.base.codec.FieldReader;
import org.braidmpi.launcher.agent.FrameSink;
import org.braidmpi.rte.bootstrap.BootstrapFrame;
import org.braidmpi.rte.bootstrap.BootstrapFrame.Kind;

/**
 * The launcher's half of the bootstrap. It keeps each rank's card and hands one out only when asked, so that the
 * traffic of a start grows with the number of ranks and not with its square.
 */
public final class AddressExchange {
    private final List<? extends FrameSink> agents;
    private final byte[][] cards;
    private final Map<FrameSink, byte[]> entered = new HashMap<>();

    /** The agents that have no rank left to enter a barrier. */
    private final Set<FrameSink> emptied = new HashSet<>();

    public AddressExchange(int size, List<? extends FrameSink> agents) {
        this.agents = agents;
        cards = new byte[size][];
        Arrays.fill(cards, new byte[0]);
    }

    /** Takes a BARRIER, a GET, or a VANISHED whose number is 1 if the rank was its host's last. */
    public void take(FrameSink from, BootstrapFrame frame) {
        if (frame.kind() == Kind.GET) {
            int owner = frame.number();
            byte[] card = owner >= 0 && owner < cards.length ? cards[owner] : new byte[0];
            from.send(new BootstrapFrame(Kind.CARD, frame.rank(), owner, card));
            return;
        }
        if (frame.kind() == Kind.BARRIER) {
            entered.put(from, frame.body());
        } else {
            for (FrameSink agent : agents) {
                agent.send(frame);
            }
            if (frame.number() != 0) {
                emptied.add(from);
                entered.remove(from);
            }
        }
        if (entered.isEmpty() || entered.size() + emptied.size() < agents.size()) {
            return;
        }
        int changed = 0;
        for (byte[] ofHost : entered.values()) {
            for (FieldReader fields = new FieldReader(ofHost); fields.hasMore(); changed = 1) {
                cards[fields.integer()] = fields.bytes();
            }
        }
        entered.clear();
        for (FrameSink agent : agents) {
            agent.send(BootstrapFrame.of(Kind.RELEASE, 0, changed));
        }
    }
}
