package org.braidmpi.bml.route;

import java.util.ArrayList;
import java.util.List;

/** The routes that have something queued. */
public final class Backlog {
    private final List<Route> routes = new ArrayList<>();

    /** Every pass asks, and the list's own method would share its profile with all other lists of the program. */
    private int count;

    public boolean isEmpty() {
        return count == 0;
    }

    void add(Route route) {
        routes.add(route);
        count++;
    }

    /** Offers each route's queues to its transports again, and returns how many things happened. */
    public int push() {
        int events = 0;
        for (int i = routes.size() - 1; i >= 0; i--) {
            Route route = routes.get(i);
            events += route.push();
            if (route.leaveBacklogIfIdle()) {
                routes.set(i, routes.get(routes.size() - 1));
                routes.remove(--count);
            }
        }
        return events;
    }
}
