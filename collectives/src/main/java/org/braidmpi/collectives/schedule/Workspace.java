package org.braidmpi.collectives.schedule;

import org.braidmpi.datatype.memory.BlockPool;
import org.braidmpi.datatype.reduce.Reducer;

/** What all the collectives of a rank share for their local steps. */
public record Workspace(BlockPool blocks, Reducer reducer) {}
