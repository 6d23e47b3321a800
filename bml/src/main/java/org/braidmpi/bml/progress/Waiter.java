package org.braidmpi.bml.progress;

/** For diagnosis: a thread inside {@link Progress#await}, since a reading of {@link System#nanoTime}. */
public record Waiter(Thread thread, Condition condition, boolean timed, long since) {}
