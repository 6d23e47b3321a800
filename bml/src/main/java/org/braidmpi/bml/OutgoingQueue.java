package org.braidmpi.bml;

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
        if (tail == null) {
            head = item;
        } else {
            tail.next = item;
        }
        tail = item;
    }

    /** Returns false if the item was not here. It is quick for the first. */
    @SuppressWarnings("ReferenceEquality")
    boolean remove(Outgoing item) {
        Outgoing before = null;
        for (Outgoing at = head; at != null; before = at, at = at.next) {
            if (at == item) {
                if (before == null) {
                    head = at.next;
                } else {
                    before.next = at.next;
                }
                if (at.next == null) {
                    tail = before;
                }
                at.next = null;
                return true;
            }
        }
        return false;
    }
}
