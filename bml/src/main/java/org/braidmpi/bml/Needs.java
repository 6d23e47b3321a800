package org.braidmpi.bml;

import java.util.List;

/** Hears from a {@link Condition} what must happen for it to be met. It may hear of several needs, which all hold. */
public interface Needs {
    /** This peer must act. */
    void peer(int peer);

    /** Some rank must send in this context. */
    void anySender(long context);

    /** Some rank must act, such as the one that holds a lock. */
    void anyRank();

    /** One of these must be met. */
    void anyOf(List<? extends Condition> choices);

    /** It may be met with no act of any rank, as when a disk or a network card finishes its work. */
    void unknown();
}
