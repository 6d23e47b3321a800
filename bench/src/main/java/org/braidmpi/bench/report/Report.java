package org.braidmpi.bench.report;

import org.braidmpi.bench.results.Cell;

/** Prints cells as they are measured. */
public interface Report {
    void add(Cell cell);

    default void end() {}
}
