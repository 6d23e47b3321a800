package org.braidmpi.rte.bootstrap;

import org.jspecify.annotations.Nullable;

/** The part of a {@link Bootstrap} with which processes find each other. Any thread may call it. */
public interface Membership {
    JobLayout layout();

    /** Whether loopback reaches every rank, as it does when the hosts are pretended. */
    default boolean oneMachine() {
        return layout().oneHost();
    }

    /** Null unless the launcher is Braid's own. */
    default @Nullable ReportLine reportLine() {
        return null;
    }

    /** The job's secret, which every connection must prove. */
    byte[] secret();

    /** Publishes a value of this rank. Others can get it after the next barrier. */
    void put(String key, byte[] value);

    /** What {@code rank} put under {@code key} before the last barrier, or null. */
    byte @Nullable [] get(int rank, String key);
}
