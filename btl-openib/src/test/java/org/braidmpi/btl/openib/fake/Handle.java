package org.braidmpi.btl.openib.fake;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** Something that the library created. It must outlast all that was made from it. */
class Handle {
    final String kind;
    final List<Handle> parents = new ArrayList<>();

    /** The fields of its struct that a user reads, by offset. */
    final Map<Integer, Integer> fields = new HashMap<>();

    long address;
    long pinnedBytes;
    int unacknowledgedEvents;

    Handle(String kind, Handle... parents) {
        this.kind = kind;
        Stream.of(parents).filter(Objects::nonNull).forEach(this.parents::add);
    }

    Context context() {
        return this instanceof Context context ? context : parents.get(0).context();
    }

    /** A file descriptor on which events arrive. */
    static class Source extends Handle {
        final ArrayDeque<Event> events = new ArrayDeque<>();
        boolean watched;

        /** Wakes the thread that watches it. */
        Runnable bell = () -> {};

        Source(String kind, Handle... parents) {
            super(kind, parents);
        }

        void raise(Event event) {
            events.add(event);
            bell.run();
        }
    }

    /** {@code subject} is null if the event names a port. */
    record Event(int type, Handle subject, int port) {}

    static final class Context extends Source {
        final FakeHost host;
        final Card card;

        Context(FakeHost host, Card card) {
            super("context");
            this.host = host;
            this.card = card;
        }
    }

    static final class MemoryRegion extends Handle {
        final long start;
        final long length;
        final int access;

        MemoryRegion(Handle domain, long start, long length, int access) {
            super("memory region", domain);
            this.start = start;
            this.length = length;
            this.access = access;
        }

        boolean allows(Handle domain, long address, long bytes, int rights) {
            return parents.get(0) == domain
                    && address >= start
                    && address + bytes <= start + length
                    && (access & rights) == rights;
        }
    }

    record Receive(long id, long address, int length, int key) {}

    /** An SRQ, or the receive queue inside a queue pair. */
    static final class Receives extends Handle {
        final ArrayDeque<Receive> posted = new ArrayDeque<>();
        final int depth;

        Receives(Handle domain, int depth) {
            super("SRQ", domain);
            this.depth = depth;
        }
    }
}
