package org.braidmpi.bml.route;

import java.util.ArrayList;
import java.util.List;

/** The routes that have something queued. */
public final class Backlog {
    private final List<Route> routes = new ArrayList<>();

    public boolean isEmpty() {
        return routes.isEmpty();
    }

    void add(Route route) {
        routes.add(route);
    }

    /** Offers each route's queues to its transports again, and returns how many things happened. */
    public int push() {
        int events = 0;
        for (int i = routes.size() - 1; i >= 0; i--) {
            Route route = routes.get(i);
            events += route.push();
            if (route.leaveBacklogIfIdle()) {
                routes.set(i, routes.get(routes.size() - 1));
                routes.remove(routes.size() - 1);
            }
        }
        return events;
    }
}
