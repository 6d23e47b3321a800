package org.braidmpi.bench.worker;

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
