package org.braidmpi.runtime;

/** What has an error handler: a communicator, a window or a file. */
public interface ErrorScope {
    Rank rank();

    ErrorMode errorMode();
}
