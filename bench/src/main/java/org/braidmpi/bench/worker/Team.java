package org.braidmpi.bench.worker;

import java.util.Arrays;

/** Agreement among the ranks, by plain messages, so that the harness does not lean on the collectives it measures. */
final class Team {
    private static final int MAX_COMMAND_LENGTH = 128;

    private final Job job;
    private final double[] one = new double[1];

    Team(Job job) {
        this.job = job;
    }

    /** Also a barrier. */
    double max(double value) throws Exception {
        one[0] = value;
        if (job.rank() == 0) {
            double max = value;
            for (int peer = 1; peer < job.ranks(); peer++) {
                job.receive(one, peer);
                max = Math.max(max, one[0]);
            }
            one[0] = max;
        } else {
            job.send(one, 0);
        }
        share(one);
        return one[0];
    }

    /** Whether any two ranks give the same value. */
    boolean anyEqual(double value) throws Exception {
        boolean equal = false;
        if (job.rank() == 0) {
            double[] all = new double[job.ranks()];
            all[0] = value;
            for (int peer = 1; peer < all.length; peer++) {
                job.receive(one, peer);
                all[peer] = one[0];
            }
            Arrays.sort(all);
            for (int i = 1; i < all.length; i++) {
                equal |= all[i] == all[i - 1];
            }
        } else {
            one[0] = value;
            job.send(one, 0);
        }
        return max(equal ? 1 : 0) > 0;
    }

    /** Rank 0's text. */
    String share(String text) throws Exception {
        double[] letters = new double[MAX_COMMAND_LENGTH];
        for (int i = 0; i < text.length(); i++) {
            letters[i] = text.charAt(i);
        }
        share(letters);
        StringBuilder shared = new StringBuilder();
        for (int i = 0; i < letters.length && letters[i] != 0; i++) {
            shared.append((char) letters[i]);
        }
        return shared.toString();
    }

    void share(double[] values) throws Exception {
        if (job.rank() != 0) {
            job.receive(values, 0);
            return;
        }
        for (int peer = 1; peer < job.ranks(); peer++) {
            job.send(values, peer);
        }
    }
}
