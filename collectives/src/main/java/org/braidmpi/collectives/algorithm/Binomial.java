package org.braidmpi.collectives.algorithm;

import org.braidmpi.collectives.call.Team;

/**
 * The binomial tree on nodes 0 to n - 1, rooted at 0. A node's children lie 1, 2, 4 ... after it, and its subtree is a
 * run of nodes.
 */
final class Binomial {
    private Binomial() {}

    /** This rank's node when the tree is turned so that {@code root} is node 0. */
    static int node(Team team, int root) {
        return team.after(team.rank(), -root);
    }

    static int parent(int node) {
        return node & (node - 1);
    }

    /** The nodes in a subtree, its top included. */
    static int span(int node, int nodes) {
        return node == 0 ? nodes : Math.min(Integer.lowestOneBit(node), nodes - node);
    }

    /** How far after a node its last child lies, or 0 for a leaf. */
    static int lastChild(int node, int nodes) {
        return Integer.highestOneBit(span(node, nodes) - 1);
    }
}
