package org.braidmpi.runtime.diagnosis;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.braidmpi.bml.Condition;
import org.braidmpi.bml.Operation;
import org.braidmpi.bml.Waiter;
import org.braidmpi.collectives.CollectiveWait;
import org.braidmpi.collectives.call.CallForm;
import org.braidmpi.collectives.call.CollectiveTag;
import org.braidmpi.pml.Arrival;
import org.braidmpi.pml.Key;
import org.braidmpi.pml.PmlSettings;
import org.braidmpi.pml.RecvRequest;
import org.braidmpi.pml.SendRequest;
import org.braidmpi.runtime.BufferedSends;
import org.braidmpi.runtime.CallSite;
import org.braidmpi.runtime.Communicator;
import org.braidmpi.runtime.Probe;
import org.braidmpi.runtime.Rank;
import org.braidmpi.runtime.Requests;
import org.braidmpi.runtime.Watched;
import org.braidmpi.runtime.objects.ParcelTransfer;
import org.jspecify.annotations.Nullable;

/** Puts what this rank waits for into words. Use it inside the gate. */
public final class Narrator {
    private static final int MOST_LISTED = 3;
    private static final int MOST_THREADS = 16;

    private final Rank rank;
    private final Set<String> hints = new LinkedHashSet<>();

    private String call = "";

    private Narrator(Rank rank) {
        this.rank = rank;
    }

    public static Account describe(Rank rank) {
        Narrator narrator = new Narrator(rank);
        List<Account.Stop> stops = new ArrayList<>();
        List<Operation> behindFutures = new ArrayList<>(rank.behindFutures());
        for (Waiter waiter :
                rank.progress().waiters().stream().limit(MOST_THREADS).toList()) {
            stops.add(narrator.stop(waiter.condition(), waiter.thread()));
            behindFutures.remove(waiter.condition() instanceof Operation operation ? Watched.behind(operation) : null);
        }
        if (!behindFutures.isEmpty()) {
            stops.add(narrator.stopInFutures(behindFutures));
        }
        return new Account(stops, narrator.hints.stream().limit(MOST_LISTED).toList());
    }

    /** One wait. With no thread, it is a future's. */
    static Account.Stop describe(Rank rank, Condition condition, @Nullable Thread waiter) {
        Narrator narrator = new Narrator(rank);
        return waiter == null ? narrator.stopInFutures(List.of(condition)) : narrator.stop(condition, waiter);
    }

    private Account.Stop stopInFutures(List<? extends Condition> operations) {
        StackTraceElement[] stack = ApplicationThreads.stackInFuture(rank);
        StackTraceElement site = stack == null ? null : CallSite.in(stack);
        String place = site == null ? Picture.OWN_CODE + ", with an open future" : "a wait for a future at " + site;
        List<String> awaited = operations.stream()
                .map(this::awaited)
                .filter(text -> !text.isEmpty())
                .sorted()
                .toList();
        return new Account.Stop(place, either(awaited.stream(), ", and "), 0, Account.NO_COLLECTIVE);
    }

    private Account.Stop stop(Condition condition, Thread waiter) {
        StackTraceElement[] stack = waiter.getStackTrace();
        StackTraceElement site = CallSite.in(stack);
        call = CallSite.callIn(stack);
        String place = call + (site == null ? "" : " at " + site);
        return condition instanceof CollectiveWait collective
                ? new Account.Stop(
                        place,
                        awaited(condition),
                        collective.scope().contextOf(collective.number()),
                        collective.collectiveTag())
                : new Account.Stop(place, awaited(condition), 0, Account.NO_COLLECTIVE);
    }

    private String awaited(Condition condition) {
        if (condition instanceof Watched watched && !watched.isMet()) {
            return awaited(Watched.behind(watched));
        } else if (condition instanceof RecvRequest receive) {
            return receive.isMatched()
                    ? "the rest of a message from rank " + receive.peer()
                    : message(receive.context(), receive.key());
        } else if (condition instanceof Probe probe) {
            return message(probe.communicator().context(), probe.wanted());
        } else if (condition instanceof SendRequest send) {
            explainWaitingSend(send);
            return receiver(send);
        } else if (condition instanceof CollectiveWait collective) {
            long tag = collective.collectiveTag();
            List<Integer> peers =
                    Arrays.stream(collective.awaitedPeers()).boxed().toList();
            return (peers.isEmpty() ? "data" : RankList.of(peers) + " to take part") + " in "
                    + asCalled(tag) + ", collective number " + (collective.number() + 1) + " on "
                    + rank.communicatorTable().nameOf(collective.scope().context());
        } else if (condition instanceof Requests.AnyDone any) {
            return either(any.active().stream().map(this::awaited), ", or ");
        } else if (condition instanceof ParcelTransfer objects && objects.isUsersSend()) {
            hints.add("objects wait for their receive if the send is synchronous or they are too large to buffer;"
                    + " let one of the ranks receive first");
        } else if (condition instanceof ParcelTransfer objects && objects.awaitsUsersMessage()) {
            return awaited(objects.step());
        } else if (condition instanceof BufferedSends) {
            return either(
                    rank.pml().unansweredSends().stream()
                            .filter(SendRequest::hasListener)
                            .map(this::receiver),
                    ", and ");
        }
        return condition.awaited();
    }

    /** The program that called split knows nothing of the allGather inside it. */
    private String asCalled(long tag) {
        boolean inner = CollectiveTag.form(tag) == CallForm.BLOCKING
                && !call.startsWith(CollectiveTag.kind(tag).methodName());
        return inner ? call : CollectiveTag.describe(tag);
    }

    private static String either(Stream<String> choices, String separator) {
        List<String> first = choices.distinct().limit(MOST_LISTED + 1).toList();
        return first.size() <= MOST_LISTED
                ? String.join(separator, first)
                : String.join(separator, first.subList(0, MOST_LISTED)) + separator + "more";
    }

    private String message(long context, long wanted) {
        findNearMisses(context, wanted);
        int source = Key.source(wanted);
        Communicator comm = rank.communicatorTable().find(context);
        String sender = source == Key.ANY
                ? "any rank"
                : comm == null ? "rank " + source : member(comm, comm.remote().peer(source));
        return "a message from " + sender + " with " + tag(wanted) + " on "
                + rank.communicatorTable().nameOf(context);
    }

    private String receiver(SendRequest send) {
        return member(rank.communicatorTable().find(send.context()), send.peer()) + " to receive "
                + send.data().length() + " bytes with " + tag(send.key()) + " on "
                + rank.communicatorTable().nameOf(send.context());
    }

    /** The report numbers ranks as in the world, but the program's arguments number them as in the communicator. */
    private String member(@Nullable Communicator comm, int peer) {
        int inComm = comm == null ? peer : comm.remote().rankOf(peer);
        String name = peer == rank.layout().rank() ? "itself" : "rank " + peer;
        return inComm == peer ? name : name + " (rank " + inComm + " there)";
    }

    private static String tag(long key) {
        return Key.tag(key) == Key.ANY ? "any tag" : "tag " + Key.tag(key);
    }

    private void explainWaitingSend(SendRequest send) {
        long limit = rank.bml().settings().get(PmlSettings.EAGER_LIMIT);
        if (rank.checker() != null) {
            hints.add(
                    "--check makes every send wait for its receive, as any MPI may; if the program ends without it, it"
                            + " relies on buffering: use sendRecv, or post the receive first with iRecv");
            return;
        }
        String why = send.isSynchronous()
                ? "a synchronous send"
                : limit == 0
                        ? "with pml_eager_limit 0, every send"
                        : send.data().length() > limit
                                ? "a send of more than " + limit + " bytes (pml_eager_limit)"
                                : "once the receiver holds too many messages that it has not asked for, a send";
        hints.add(why + " waits for its receive; use sendRecv, or post the receive first with iRecv");
    }

    private void findNearMisses(long context, long wanted) {
        Communicator comm = rank.communicatorTable().find(context);
        int source = Key.source(wanted);
        int self = rank.layout().rank();
        for (Arrival message : rank.pml().unexpectedMessages()) {
            boolean rightSender =
                    source == Key.ANY || (comm != null && comm.remote().peer(source) == message.peer());
            boolean rightTag = Key.tag(wanted) == Key.ANY || Key.tag(wanted) == Key.tag(message.key());
            String asks = "near miss: rank " + self + " asks for ";
            String sent = ", but rank " + message.peer() + " sent it a message";
            if (hints.size() >= MOST_LISTED) {
                return;
            } else if (CollectiveAudit.isCollective(message)) {
                if (rightSender
                        && comm != null
                        && comm.equals(rank.communicatorTable().find(message.context()))) {
                    hints.add("rank " + message.peer() + " called " + CollectiveTag.describe(Key.tag(message.key()))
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
