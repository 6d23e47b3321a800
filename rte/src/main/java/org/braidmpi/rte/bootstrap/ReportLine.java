package org.braidmpi.rte.bootstrap;

/** How a rank tells Braid's launcher about itself. Any thread may use it, until the process ends. */
public interface ReportLine {
    /** Answers each inquiry with one report of {@link ReportTopic#STATE}. It must not block the thread that asks. */
    interface Witness {
        void onInquiry(boolean withStacks);
    }

    void report(ReportTopic topic, byte[] body);

    void answerWith(Witness witness);
}
