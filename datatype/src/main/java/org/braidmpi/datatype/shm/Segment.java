package org.braidmpi.datatype.shm;

import org.braidmpi.datatype.memory.Region;

/** Memory that one rank has made, and that its neighbours can map by its name. */
public record Segment(String name, long number, Region region) {
    /** The name of the segment with this number, of the rank that made the named one. */
    public static String sibling(String name, long number) {
        return name.substring(0, name.lastIndexOf('-') + 1) + number;
    }

    public int size() {
        return region.size();
    }
}
