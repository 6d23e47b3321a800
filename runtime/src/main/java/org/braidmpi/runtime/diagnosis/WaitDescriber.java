package org.braidmpi.runtime.diagnosis;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.braidmpi.bml.progress.Condition;
import org.braidmpi.bml.progress.Needs;
import org.braidmpi.bml.progress.Operation;
import org.braidmpi.bml.progress.Waiter;
import org.braidmpi.collectives.call.CallForm;
import org.braidmpi.collectives.call.CollectiveTag;
import org.braidmpi.pml.MatchKey;
import org.braidmpi.pml.PmlSettings;
import org.braidmpi.pml.UnexpectedMessage;
import org.braidmpi.rte.report.RankList;
import org.braidmpi.rte.report.WaitGraph;
import org.braidmpi.rte.report.WaitReport;
import org.braidmpi.runtime.comm.CallSite;
import org.braidmpi.runtime.comm.Communicator;
import org.braidmpi.runtime.comm.Rank;
import org.braidmpi.runtime.comm.WatchedOperation;
import org.jspecify.annotations.Nullable;

/** Puts what this rank waits for into words, from the needs that each wait tells. Use it inside the rank's lock. */
final class WaitDescriber implements Needs {
    private static final int MOST_LISTED = 3;
    private static final int MOST_THREADS = 16;

    private final Rank rank;
    private final Set<String> hints = new LinkedHashSet<>();

    private List<String> needs = new ArrayList<>();
    private String call = "";
    private String turn = "";
    private String collective = "";

    private WaitDescriber(Rank rank) {
        this.rank = rank;
    }

    public static WaitReport describe(Rank rank) {
        WaitDescriber describer = new WaitDescriber(rank);
        List<WaitReport.Stop> stops = new ArrayList<>();
        List<Operation> behindFutures = new ArrayList<>(rank.awaitedInBackground());
        for (Waiter waiter :
                rank.progress().waiters().stream().limit(MOST_THREADS).toList()) {
            stops.add(describer.stop(waiter.condition(), waiter.thread()));
            behindFutures.remove(
                    waiter.condition() instanceof Operation operation ? WatchedOperation.behind(operation) : null);
        }
        if (!behindFutures.isEmpty()) {
            stops.add(describer.stopInFutures(behindFutures));
        }
        return new WaitReport(stops, describer.hints.stream().limit(MOST_LISTED).toList());
    }

    /** One wait. With no thread, it is a future's. */
    static WaitReport.Stop describe(Rank rank, Condition condition, @Nullable Thread waiter) {
        WaitDescriber describer = new WaitDescriber(rank);
        return waiter == null ? describer.stopInFutures(List.of(condition)) : describer.stop(condition, waiter);
    }

    private WaitReport.Stop stopInFutures(List<? extends Condition> operations) {
        StackTraceElement[] stack = ApplicationThreads.stackInFuture(rank);
        StackTraceElement site = stack == null ? null : CallSite.in(stack);
        String place = site == null ? WaitGraph.OWN_CODE + ", with an open future" : "a wait for a future at " + site;
        List<String> awaited = operations.stream()
                .map(this::awaited)
                .filter(text -> !text.isEmpty())
                .sorted()
                .toList();
        return new WaitReport.Stop(place, either(awaited.stream(), ", and "));
    }

    private WaitReport.Stop stop(Condition condition, Thread waiter) {
        StackTraceElement[] stack = waiter.getStackTrace();
        StackTraceElement site = CallSite.in(stack);
        call = CallSite.callIn(stack);
        String place = call + (site == null ? "" : " at " + site);
        turn = "";
        collective = "";
        String awaited = awaited(condition);
        return new WaitReport.Stop(place, awaited, turn, collective);
    }

    private String awaited(Condition condition) {
        if (!condition.advice().isEmpty()) {
            hints.add(condition.advice());
        }
        if (!condition.awaited().isEmpty()) {
            return condition.awaited();
        }
        List<String> outer = needs;
        needs = new ArrayList<>();
        condition.tellNeeds(this);
        String text = either(needs.stream(), ", and ");
        needs = outer;
        return text;
    }

    @Override
    public void message(long context, int sender, long key) {
        findNearMisses(context, key);
        Communicator comm = rank.communicatorTable().find(context);
        String from = sender == ANY_PEER ? "any rank" : member(comm, sender);
        needs.add("a message from " + from + " with " + tag(key) + " on "
                + rank.communicatorTable().nameOf(context));
    }

    @Override
    public void receipt(long context, int receiver, long key, long bytes, boolean synchronous) {
        explainWaitingSend(bytes, synchronous);
        needs.add(member(rank.communicatorTable().find(context), receiver) + " to receive " + bytes + " bytes with "
                + tag(key) + " on " + rank.communicatorTable().nameOf(context));
    }

    @Override
    public void collective(long context, long number, long tag, int[] peers) {
        turn = context + " " + number;
        collective = CollectiveTag.describe(tag, rank.peers().names());
        needs.add((peers.length == 0
                        ? "data"
                        : RankList.of(Arrays.stream(peers).boxed().toList()) + " to take part") + " in " + asCalled(tag)
                + ", collective number " + (number + 1) + " on "
                + rank.communicatorTable().nameOf(context));
    }

    @Override
    public void anyOf(List<? extends Condition> choices) {
        String text = either(choices.stream().map(this::awaited), ", or ");
        needs.add(text);
    }

    @Override
    public void peer(int peer) {}

    @Override
    public void anySender(long context) {}

    @Override
    public void anyRank() {}

    @Override
    public void unknown() {}

    /** The program that called split knows nothing of the allGather inside it. */
    private String asCalled(long tag) {
        boolean inner = CollectiveTag.form(tag) == CallForm.BLOCKING
                && !call.startsWith(rank.peers().names().blocking(CollectiveTag.kind(tag)));
        return inner ? call : CollectiveTag.describe(tag, rank.peers().names());
    }

    private static String either(Stream<String> choices, String separator) {
        List<String> first = choices.distinct().limit(MOST_LISTED + 1).toList();
        return first.size() <= MOST_LISTED
                ? String.join(separator, first)
                : String.join(separator, first.subList(0, MOST_LISTED)) + separator + "more";
    }

    /** The report numbers ranks as in the world, but the program's arguments number them as in the communicator. */
    private String member(@Nullable Communicator comm, int peer) {
        int inComm = comm == null ? peer : comm.remote().rankOf(peer);
        String name = peer == rank.layout().rank() ? "itself" : "rank " + peer;
        return inComm == peer ? name : name + " (rank " + inComm + " there)";
    }

    private static String tag(long key) {
        return MatchKey.tag(key) == MatchKey.ANY ? "any tag" : "tag " + MatchKey.tag(key);
    }

    private void explainWaitingSend(long bytes, boolean synchronous) {
        long limit = rank.settings().get(PmlSettings.EAGER_LIMIT);
        if (rank.isChecked()) {
            hints.add(
                    "--check makes every send wait for its receive, as any MPI may; if the program ends without it, it"
                            + " relies on buffering: " + rank.peers().names().exchangeAdvice());
            return;
        }
        String why = synchronous
                ? "a synchronous send"
                : limit == 0
                        ? "with pml_eager_limit 0, every send"
                        : bytes > limit
                                ? "a send of more than " + limit + " bytes (pml_eager_limit)"
                                : "once the receiver holds too many messages that it has not asked for, a send";
        hints.add(why + " waits for its receive; " + rank.peers().names().exchangeAdvice());
    }

    private void findNearMisses(long context, long wanted) {
        Communicator comm = rank.communicatorTable().find(context);
        int source = MatchKey.source(wanted);
        int self = rank.layout().rank();
        for (UnexpectedMessage message : rank.pml().unexpectedMessages()) {
            boolean rightSender =
                    source == MatchKey.ANY || (comm != null && comm.remote().peer(source) == message.peer());
            boolean rightTag =
                    MatchKey.tag(wanted) == MatchKey.ANY || MatchKey.tag(wanted) == MatchKey.tag(message.key());
            String asks = "near miss: rank " + self + " asks for ";
            String sent = ", but rank " + message.peer() + " sent it a message";
            if (hints.size() >= MOST_LISTED) {
                return;
            } else if (CollectiveAudit.isCollective(message)) {
                if (rightSender
                        && comm != null
                        && comm.equals(rank.communicatorTable().find(message.context()))) {
                    hints.add("rank " + message.peer() + " called "
                            + CollectiveTag.describe(
                                    MatchKey.tag(message.key()), rank.peers().names())
                            + ", which rank " + self
                            + " has not; every rank must make that call, and a receive does not count");
                }
            } else if (message.context() == context && rightSender) {
                hints.add(asks + tag(wanted) + sent + " with " + tag(message.key()));
            } else if (message.context() == context && rightTag) {
                hints.add(asks + "a message from rank "
                        + (comm == null ? source : comm.remote().peer(source)) + sent + " with that tag");
            } else if (rightSender && rightTag && (message.context() & (Rank.CONTEXT_STEP - 1)) == 0) {
                hints.add(asks + "a message on " + rank.communicatorTable().nameOf(context) + sent + " on "
                        + rank.communicatorTable().nameOf(message.context()));
            }
        }
    }
}
