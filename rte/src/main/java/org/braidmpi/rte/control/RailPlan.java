package org.braidmpi.rte.control;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/** Picks the addresses at which to call a process. Both ends of a pair find the same rails in the same order. */
final class RailPlan {
    private final List<InetSocketAddress> rails = new ArrayList<>();
    private final List<InetSocketAddress> all = new ArrayList<>();

    /** @param leading true at one end of the pair: the one whose order of interfaces counts */
    RailPlan(ListenAddresses mine, ListenAddresses theirs, boolean sameHost, boolean leading) {
        if (sameHost || sameMachine(mine, theirs)) {
            all.add(new InetSocketAddress(theirs.loopback(), theirs.port()));
            return;
        }
        findRails(leading ? mine : theirs, leading ? theirs : mine, leading, theirs.port());
        all.addAll(rails);
        for (HostAddress remote : theirs.addresses()) {
            InetSocketAddress target = new InetSocketAddress(remote.address(), theirs.port());
            // An address that both hosts have, such as a container bridge's, leads back to this host.
            if (!mine.has(remote.address()) && !all.contains(target)) {
                all.add(target);
            }
        }
        if (all.isEmpty()) {
            // All its addresses are ours too, so it can only be here.
            all.add(new InetSocketAddress(theirs.loopback(), theirs.port()));
        }
    }

    int rails() {
        return Math.max(1, rails.size());
    }

    /** The addresses to try, the likeliest first. */
    List<InetSocketAddress> of(int rail) {
        return rail <= 0 ? all : ownOf(rail);
    }

    /** The address on the rail's own network, if the hosts share one. */
    List<InetSocketAddress> ownOf(int rail) {
        return rail < rails.size() ? List.of(rails.get(rail)) : all;
    }

    /** Two host names may mean one machine. */
    private static boolean sameMachine(ListenAddresses mine, ListenAddresses theirs) {
        for (HostAddress remote : theirs.addresses()) {
            if (!mine.has(remote.address())) {
                return false;
            }
        }
        return true;
    }

    /** A rail is a subnet that both hosts are on, through interfaces that no other rail uses. */
    private void findRails(ListenAddresses leader, ListenAddresses follower, boolean leading, int port) {
        BitSet leaderDevices = new BitSet();
        BitSet followerDevices = new BitSet();
        List<HostAddress> subnets = new ArrayList<>();
        for (HostAddress one : leader.addresses()) {
            for (HostAddress other : follower.addresses()) {
                boolean free = !leaderDevices.get(one.device()) && !followerDevices.get(other.device());
                boolean shared = follower.has(one.address()) || leader.has(other.address());
                boolean neighbours = one.covers(other.address()) && other.covers(one.address());
                if (free && !shared && neighbours && !anyCovers(subnets, one.address())) {
                    leaderDevices.set(one.device());
                    followerDevices.set(other.device());
                    subnets.add(one);
                    rails.add(new InetSocketAddress((leading ? other : one).address(), port));
                }
            }
        }
    }

    private static boolean anyCovers(List<HostAddress> subnets, InetAddress address) {
        for (HostAddress subnet : subnets) {
            if (subnet.covers(address)) {
                return true;
            }
        }
        return false;
    }
}
