package org.braidmpi.collectives;

import static org.junit.jupiter.api.Assertions.assertNull;

import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import org.braidmpi.base.CollectiveKind;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.bml.Bml;
import org.braidmpi.bml.progress.ProgressSettings;
import org.braidmpi.collectives.call.Call;
import org.braidmpi.collectives.call.CallForm;
import org.braidmpi.pml.Pml;
import org.braidmpi.rte.bootstrap.InProcessJob;

/** Ranks as threads, over real transports, with one communicator for all: an intercommunicator if it has two groups. */
final class Job {
    private Job() {}

    interface Body {
        void run(Member member) throws Exception;
    }

    /** One rank. */
    static final class Member {
        final int rank;
        final Bml bml;
        final Collectives collectives;
        final CollectiveState scope;
        private final int size;
        private final int ranks;

        private Member(Bml bml, int size, int ranks) {
            this.bml = bml;
            this.rank = bml.peers().self();
            this.collectives = new Collectives(new Pml(bml), bml);
            this.size = size;
            this.ranks = ranks;
            this.scope = open(1);
        }

        /** Another communicator of the same ranks. */
        CollectiveState open(long context) {
            int first = rank < size ? 0 : size;
            int own = rank < size ? size : ranks - size;
            return collectives.open(context, rank - first, own, ranks - own, member -> (first + member) % ranks);
        }

        void check(Scenario scenario, CallForm form) {
            check(scope, scenario, form);
        }

        void check(CollectiveState in, Scenario scenario, CallForm form) {
            Collective collective = collectives.prepare(in, scenario.kind);
            Scenario.Part part = scenario.part(rank, collective.call());
            collectives.run(collective, form);
            if (form == CallForm.PERSISTENT) {
                await(collective.start());
                part.verify();
                part.reset();
                await(collective.start());
                collective.release();
            } else if (form == CallForm.NONBLOCKING) {
                await(collective);
            }
            part.verify();
        }

        void await(Collective collective) {
            bml.progress().await(collective);
            assertNull(collective.error());
            collective.recycle();
        }

        /** A blocking call whose arguments {@code fill} gives. */
        void call(CollectiveState in, CollectiveKind kind, Consumer<Call> fill) {
            Collective collective = collectives.prepare(in, kind);
            fill.accept(collective.call());
            collectives.run(collective, CallForm.BLOCKING);
        }
    }

    static void run(int size, Settings settings, Body body) {
        run(size, new int[size], settings, body);
    }

    /** {@code nodes} has a host for each rank; those from {@code size} on are the second group. */
    static void run(int size, int[] nodes, Settings settings, Body body) {
        run(size, nodes, rank -> settings, body);
    }

    static void run(int size, int[] nodes, IntFunction<Settings> settingsOfRank, Body body) {
        List<String> hosts =
                Arrays.stream(nodes).mapToObj(node -> "host" + node).toList();
        new InProcessJob(hosts).run(bootstrap -> {
            Settings settings = settingsOfRank.apply(bootstrap.layout().rank());
            // Pretend hosts share this machine's cores.
            Settings shared = settings.isGiven(ProgressSettings.YIELD)
                    ? settings
                    : settings.with(ProgressSettings.YIELD.name(), nodes.length > 2);
            try (Bml bml = Bml.open(bootstrap, shared)) {
                Member member = new Member(bml, size, nodes.length);
                body.run(member);
                member.collectives.finish();
                bml.finish();
            }
            bootstrap.end();
        });
    }
}
