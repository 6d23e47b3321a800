package org.braidmpi.launcher.placement;

/**
 * What only a host itself knows.
 *
 * @param parts how many it has of the part that ranks are counted for
 */
public record HostFacts(int processors, int parts) {}
