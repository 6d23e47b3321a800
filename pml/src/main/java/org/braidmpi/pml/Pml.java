package org.braidmpi.pml;

import java.util.Arrays;
import java.util.List;
import org.braidmpi.bml.Bml;
import org.braidmpi.bml.Operation;
import org.braidmpi.bml.Protocol;
import org.braidmpi.core.memory.Cursor;
import org.braidmpi.core.settings.Settings;
import org.jspecify.annotations.Nullable;

/** The matched messages of one rank. Use it inside the rank's gate. */
public final class Pml {
    /** More would not speed a stream up; it is enough for 64 KiB in messages of one byte. */
    private static final long LARGEST_WINDOW = 6 << 20;

    /** A guest's window follows from its own job's size and settings, so this is all that either end knows of it. */
    private static final long LEAST_GUEST_WINDOW = 256 << 10;

    final Bml bml;
    final PostedReceives posted = new PostedReceives();
    final UnexpectedMessages unexpected = new UnexpectedMessages();
    final IdTable<SendRequest> offered = new IdTable<>();
    final IdTable<RecvRequest> cleared = new IdTable<>();
    final Pool<SendRequest> sends = new Pool<>();
    final Pool<RecvRequest> receives = new Pool<>();
    final Pool<Notice> notices = new Pool<>();
    final Cursor nothing = new Cursor();
    final Exposed exposed = new Exposed();

    /** A message shorter than this may be eager. */
    final int eagerBelow;

    long bytesSent;
    long bytesReceived;

    @Nullable
    Observer observer;

    private final Inbound inbound = new Inbound(this);
    private final Pool<Arrival> arrivals = new Pool<>();
    private final long[] words = new long[2];
    private final Cursor wordsCursor = new Cursor();
    private final long window;
    private @Nullable Conversation[] conversations;
    private @Nullable MessageLog log;

    /** The bytes of all messages so far, and the lengths of the queues. */
    public record Gauges(long bytesSent, long bytesReceived, int posted, int unexpected, int unanswered) {}

    /** Sees each request just before it goes back to its pool. */
    public interface Observer {
        void onRecycle(Operation done);
    }

    public Pml(Bml bml) {
        this.bml = bml;
        Settings settings = bml.settings();
        int limit = settings.get(PmlSettings.EAGER_LIMIT).intValue();
        long share = settings.get(PmlSettings.UNEXPECTED_LIMIT)
                / Math.max(1, bml.peers().count() - 1);
        long capped = settings.isGiven(PmlSettings.UNEXPECTED_LIMIT) ? share : Math.min(share, LARGEST_WINDOW);
        eagerBelow = limit == 0 ? 0 : limit + 1;
        window = Math.max(4L * (limit + Wire.ENVELOPE_CREDIT), capped);
        conversations = new Conversation[bml.peers().count()];
        bml.register(Protocol.POINT_TO_POINT, inbound);
    }

    public Bml bml() {
        return bml;
    }

    /** From now on every message carries the stamp that its sender {@linkplain SendRequest#setStamp set}. */
    public void observe(Observer checker) {
        observer = checker;
    }

    public boolean isObserved() {
        return observer != null && log == null;
    }

    /** In place of {@link #observe}, and before the first message: tells the reader of each message. */
    public void log(MessageLog.Reader reader) {
        log = new MessageLog(this, inbound, reader);
        observer = log;
        bml.register(Protocol.POINT_TO_POINT, log);
    }

    /** A send starts while there is an observer. */
    void announce(SendRequest send, long stamp) {
        if (log != null) {
            log.onStart(send);
        } else {
            notify(send.peer(), Wire.STAMP, stamp, 0, 0);
        }
    }

    /** From any thread, for reports. While the rank is busy the numbers may be slightly off. */
    public Gauges gauges() {
        return new Gauges(bytesSent, bytesReceived, posted.count(), unexpected.count(), offered.count());
    }

    /** A request from the pool. It may be started any number of times before it is recycled. */
    public SendRequest newSend() {
        SendRequest request = sends.take();
        return request != null ? request : new SendRequest(this);
    }

    /** As {@link #newSend}. */
    public RecvRequest newReceive() {
        RecvRequest request = receives.take();
        return request != null ? request : new RecvRequest(this);
    }

    /** The message that a receive would get now, or null. It is valid until the next receive or progress. */
    public @Nullable Arrival peek(long context, long wanted) {
        return unexpected.find(context, wanted);
    }

    /** As {@link #peek}, but no other receive can get the message: pass it to {@link RecvRequest#start(Arrival)}. */
    public @Nullable Arrival claim(long context, long wanted) {
        Arrival message = unexpected.find(context, wanted);
        if (message != null) {
            unexpected.remove(message);
        }
        return message;
    }

    /** For reports: the messages that have no receive, the oldest first. */
    public List<Arrival> unexpectedMessages() {
        return unexpected.snapshot();
    }

    /** For reports: the receives that have no message. */
    public List<RecvRequest> postedReceives() {
        return posted.snapshot();
    }

    /** For reports: the sends that wait for their receive. */
    public List<SendRequest> unansweredSends() {
        return offered.snapshot();
    }

    /** For reports: whether any receive is matched but not yet whole. */
    public boolean isReceiving() {
        for (Conversation conversation : conversations) {
            if (conversation != null && conversation.headRequest != null) {
                return true;
            }
        }
        return !cleared.snapshot().isEmpty();
    }

    Conversation conversation(int peer) {
        Conversation conversation = peer < conversations.length ? conversations[peer] : null;
        return conversation != null ? conversation : addConversation(peer);
    }

    void forget(int peer) {
        if (peer < conversations.length) {
            conversations[peer] = null;
        }
    }

    private Conversation addConversation(int peer) {
        if (peer >= conversations.length) {
            conversations = Arrays.copyOf(conversations, bml.peers().count());
        }
        Conversation conversation = bml.peers().isGuest(peer)
                ? new Conversation(peer, Math.max(window, LEAST_GUEST_WINDOW), LEAST_GUEST_WINDOW / 4)
                : new Conversation(peer, window, window / 4);
        conversations[peer] = conversation;
        return conversation;
    }

    /** Pays for a head, if there is credit. */
    boolean spend(Conversation conversation, int head) {
        int charge = head + Wire.ENVELOPE_CREDIT;
        if (conversation.credit < charge) {
            // A rank that only sends has had no reason to read the credit that came back.
            bml.progress().poll();
            if (conversation.credit < charge) {
                return false;
            }
        }
        conversation.credit -= charge;
        return true;
    }

    /** A message no longer takes this rank's memory. Credit goes back in batches. */
    void refund(Conversation conversation, int head, int sendId) {
        if (head > 0 || sendId == Wire.NO_ID) {
            conversation.owed += head + Wire.ENVELOPE_CREDIT;
            if (conversation.owed >= conversation.refundBatch) {
                long owed = conversation.owed;
                conversation.owed = 0;
                notify(conversation.peer, Wire.CREDIT, owed, 0, 0);
            }
        }
    }

    void notify(int peer, int kind, long h0, long h1, long h2) {
        Notice notice = notices.take();
        bml.route(peer).submit((notice != null ? notice : new Notice(this)).set(kind, h0, h1, h2));
    }

    Cursor words(long first, long second) {
        words[0] = first;
        words[1] = second;
        return wordsCursor.bindBytes(words, 0, 2 * Long.BYTES);
    }

    Arrival keep(Conversation from, long context, long key, long length, int head, int sendId) {
        Arrival message = arrivals.take();
        message = message != null ? message : new Arrival();
        message.set(from.peer, context, key, length);
        message.stamp = from.stamp;
        message.head = head;
        message.sendId = sendId;
        if (head > 0) {
            message.payload = bml.blocks().take(head);
        }
        unexpected.add(message);
        return message;
    }

    void discard(Arrival message) {
        if (message.payload != null) {
            bml.blocks().give(message.payload);
            message.payload = null;
        }
        arrivals.give(message);
    }
}
