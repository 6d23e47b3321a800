package org.braidmpi.bml.route;

import org.jspecify.annotations.Nullable;

/** A first-in, first-out queue that is linked through its members, so that queueing allocates nothing. */
final class OutgoingQueue {
    private @Nullable Outgoing head;
    private @Nullable Outgoing tail;

    boolean isEmpty() {
        return head == null;
    }

    @Nullable
    Outgoing peek() {
        return head;
    }

    void add(Outgoing item) {
        item.queue = this;
        item.previous = tail;
        if (tail == null) {
            head = item;
        } else {
            tail.next = item;
        }
        tail = item;
    }

    /** Returns false if the item was not here. */
    @SuppressWarnings("ReferenceEquality")
    boolean remove(Outgoing item) {
        if (item.queue != this) {
            return false;
        }
        if (item.previous == null) {
            head = item.next;
        } else {
            item.previous.next = item.next;
        }
        if (item.next == null) {
            tail = item.previous;
        } else {
            item.next.previous = item.previous;
        }
        item.queue = null;
        item.previous = null;
        item.next = null;
        return true;
    }
}
