package org.braidmpi.launcher.placement;

import org.jspecify.annotations.Nullable;

/** A part of a host that ranks are spread over or bound to, from the smallest to the largest. */
public enum Level {
    HWTHREAD,
    CORE,
    L1CACHE,
    L2CACHE,
    L3CACHE,
    NUMA,
    SOCKET,
    NODE;

    static @Nullable Level named(String name) {
        String known = switch (name) {
            case "package" -> "socket";
            case "board", "none" -> "node";
            default -> name;
        };
        for (Level level : values()) {
            if (level.name().equalsIgnoreCase(known)) {
                return level;
            }
        }
        return null;
    }
}
