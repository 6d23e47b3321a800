package org.braidmpi.launcher;

import java.util.List;

/** A subcommand of {@code braid}. They are found by {@link ServiceLoader}, and must be cheap to construct. */
public interface Subcommand {
    String name();

    /** One short sentence for {@code braid --help}. */
    String summary();

    /** Returns the exit status. A {@link LaunchError} is shown as a message, without a stack trace. */
    int run(List<String> arguments) throws Exception;
}
