package org.braidmpi.collectives.schedule;

import org.braidmpi.core.memory.BlockPool;
import org.braidmpi.core.reduce.Reducer;

/** What all the collectives of a rank share for their local steps. */
public record Workspace(BlockPool blocks, Reducer reducer) {}
