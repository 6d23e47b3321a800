package org.braidmpi.runtime.diagnosis;

import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.braidmpi.base.error.JobFailed;
import org.braidmpi.bml.progress.Operation;
import org.braidmpi.collectives.Collective;
import org.braidmpi.collectives.Collectives;
import org.braidmpi.collectives.call.Call;
import org.braidmpi.collectives.call.CollectiveTag;
import org.braidmpi.datatype.memory.BlockPool;
import org.braidmpi.datatype.type.Type;
import org.braidmpi.datatype.type.TypeStamp;
import org.braidmpi.pml.MatchKey;
import org.braidmpi.pml.Pml;
import org.braidmpi.pml.RecvRequest;
import org.braidmpi.pml.SendRequest;
import org.braidmpi.pml.UnexpectedMessage;
import org.braidmpi.runtime.comm.CallSite;
import org.braidmpi.runtime.comm.MessageChecker;
import org.braidmpi.runtime.comm.Rank;
import org.braidmpi.runtime.comm.RankPart;
import org.jspecify.annotations.Nullable;

/**
 * {@code mpirun --check}: finds point-to-point calls that work only by luck. It follows each from its start until the
 * program has seen it complete. A finding ends the job, whatever the error handler.
 */
public final class Checker implements RankPart, MessageChecker, Pml.Observer, Collectives.Listener {
    private static final int COLLECTIVES_KEPT = 1024;

    private final Rank rank;
    private final BlockPool blocks;
    /** Where the latest collectives were called, by context and tag, the oldest first. */
    private final Map<List<Long>, String> collectiveSites = new LinkedHashMap<>();

    private final Map<Operation, Entry> inFlight = new LinkedHashMap<>();
    private final IdentityHashMap<Object, NavigableMap<Long, Claim>> beingWritten = new IdentityHashMap<>();

    private record Entry(String what, BufferFootprint memory, long checksum, List<long[]> runs) {}

    private record Claim(long end, Entry owner) {}

    /** It starts to check at once. */
    public Checker(Rank rank, BlockPool blocks) {
        this.rank = rank;
        this.blocks = blocks;
        rank.pml().observe(this);
        rank.pointToPoint().setChecker(this);
        rank.collectiveEngine().setListener(this);
    }

    @Override
    public void onSend(
            SendRequest send, @Nullable Object buffer, long offset, long count, Type type, int dest, int tag) {
        BufferFootprint memory = new BufferFootprint(buffer, offset, buffer == null ? 0 : count, type);
        send.setStamp(TypeStamp.of(type, count * type.size()));
        String what = "the send to rank " + dest + " with tag " + tag + startedAt();
        inFlight.put(send, new Entry(what, memory, memory.checksum(blocks), List.of()));
    }

    @Override
    public void onReceive(
            RecvRequest receive, @Nullable Object buffer, long offset, long count, Type type, int source, int tag) {
        BufferFootprint memory = new BufferFootprint(buffer, offset, count, type);
        String what = "the receive from " + (source == MatchKey.ANY ? "any rank" : "rank " + source) + " with "
                + (tag == MatchKey.ANY ? "any tag" : "tag " + tag) + startedAt();
        Entry entry = new Entry(what, memory, 0, memory.runs());
        for (long[] run : entry.runs) {
            NavigableMap<Long, Claim> claims =
                    beingWritten.computeIfAbsent(memory.storage(), storage -> new TreeMap<>());
            Map.Entry<Long, Claim> before = claims.lowerEntry(run[1]);
            if (before != null && before.getValue().end > run[0]) {
                throw finding(
                        "this receive overlaps " + before.getValue().owner.what + ", which is still in flight, at byte "
                                + Math.max(run[0], before.getKey()) + " of the buffer");
            }
            claims.put(run[0], new Claim(run[1], entry));
        }
        inFlight.put(receive, entry);
    }

    @Override
    public void onCall(Call call, long context, long tag) {
        collectiveSites.put(List.of(context, tag), startedAt());
        if (collectiveSites.size() > COLLECTIVES_KEPT) {
            collectiveSites.remove(collectiveSites.keySet().iterator().next());
        }
    }

    /** " at " and the program's line, or nothing. */
    String siteOfCollective(long context, long tag) {
        return collectiveSites.getOrDefault(List.of(context, tag), "");
    }

    @Override
    public void onRecycle(Operation done) {
        Entry entry = inFlight.remove(done);
        if (entry == null) {
            return;
        }
        if (done instanceof RecvRequest receive) {
            release(entry);
            long own = TypeStamp.of(entry.memory.type(), receive.bytes());
            if (receive.error() == null && !receive.hasLandedLabelled() && TypeStamp.conflict(own, receive.stamp())) {
                throw finding("rank " + receive.source() + " sent " + TypeStamp.describe(receive.stamp()) + ", but "
                        + entry.what + " takes it as "
                        + (TypeStamp.describe(own).equals(TypeStamp.describe(receive.stamp()))
                                ? "another struct"
                                : TypeStamp.describe(own)));
            }
        } else if (entry.checksum != entry.memory.checksum(blocks)) {
            throw finding("the buffer of " + entry.what + " was changed before a wait or a test had completed it");
        }
    }

    private void release(Entry entry) {
        NavigableMap<Long, Claim> claims = beingWritten.get(entry.memory.storage());
        if (claims != null) {
            entry.runs.forEach(run -> claims.remove(run[0]));
            if (claims.isEmpty()) {
                beingWritten.remove(entry.memory.storage());
            }
        }
    }

    /** Every request must be complete. One that was freed has a listener, and may still finish. */
    @Override
    public void beforeLastBarrier() {
        for (Collective left : rank.collectiveEngine().uncompleted()) {
            if (!left.hasListener()) {
                throw finding(CollectiveTag.describe(
                                left.collectiveTag(), rank.peers().names()) + " on "
                        + rank.communicatorTable().nameOf(left.scope().context())
                        + " was never completed by a wait or a test");
            }
        }
        inFlight.forEach((operation, entry) -> {
            if (!operation.hasListener()) {
                throw finding(entry.what + " was never completed by a wait or a test");
            }
        });
    }

    /** At the end of Finalize. */
    public void requireNoMessages() {
        for (UnexpectedMessage message : rank.pml().unexpectedMessages()) {
            String on = " on " + rank.communicatorTable().nameOf(message.context());
            long tag = MatchKey.tag(message.key());
            throw finding(
                    CollectiveAudit.isCollective(message)
                            ? "rank " + message.peer() + " called "
                                    + CollectiveTag.describe(tag, rank.peers().names()) + on
                                    + ", but this rank never did"
                            : "a message of " + message.length() + " bytes from rank " + message.peer() + " with tag "
                                    + tag + on + " was never received");
        }
    }

    private static String startedAt() {
        StackTraceElement site = CallSite.in(new Throwable().getStackTrace());
        return site == null ? "" : " at " + site;
    }

    private static JobFailed finding(String what) {
        return new JobFailed("check: " + what);
    }
}
