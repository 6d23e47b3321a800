package org.braidmpi.core.bootstrap;

/** How a rank tells Braid's launcher about itself. Any thread may use it, until the process ends. */
public interface ReportLine {
    /** Answers each inquiry with one report of {@link Topic#STATE}. It must not block the thread that asks. */
    interface Witness {
        void onInquiry(boolean withStacks);
    }

    void report(Topic topic, byte[] body);

    void answerWith(Witness witness);
}
