package org.braidmpi.runtime.comm;

/** What has an error handler: a communicator, a window or a file. */
public interface ErrorScope {
    Rank rank();

    ErrorMode errorMode();
}
