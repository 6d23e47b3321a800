package org.braidmpi.rte.bootstrap;

/** What a report to the launcher is about. The ordinal goes on the wire. */
public enum ReportTopic {
    /** The answer to an inquiry: what the rank is doing. */
    STATE,
    /** In place of a state, from the agent: the rank has not connected. */
    BEFORE_INIT,
    /** In place of a state. */
    IN_INIT,
    /** In place of a state, from the agent: the rank's connection has closed. */
    GONE,
    /** In place of a state that did not come in time. */
    SILENT,
    STATS,
    TRACE
}
