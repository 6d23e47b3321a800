package org.braidmpi.bml;

/** For diagnosis: a thread inside {@link Progress#await}. */
public record Waiter(Thread thread, Condition condition, boolean timed) {}
