#include "twin.h"

#define FACE 96

static void run(char **args) {
    static double to_left[FACE], to_right[FACE], from_left[FACE], from_right[FACE];
    int steps = atoi(args[0]), left = (rank + ranks - 1) % ranks, right = (rank + 1) % ranks;
    double start = MPI_Wtime(), own, sum;
    MPI_Request requests[4];
    for (int step = 0; step < steps; step++) {
        to_left[0] = to_right[FACE - 1] = step;
        MPI_Irecv(from_left, FACE, MPI_DOUBLE, left, 0, WORLD, &requests[0]);
        MPI_Irecv(from_right, FACE, MPI_DOUBLE, right, 1, WORLD, &requests[1]);
        MPI_Isend(to_right, FACE, MPI_DOUBLE, right, 0, WORLD, &requests[2]);
        MPI_Isend(to_left, FACE, MPI_DOUBLE, left, 1, WORLD, &requests[3]);
        MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
        own = from_left[FACE - 1] + from_right[0];
        MPI_Allreduce(&own, &sum, 1, MPI_DOUBLE, MPI_SUM, WORLD);
        if (sum != 2.0 * step * ranks) {
            fail("wrong sum");
        }
    }
    if (rank == 0) {
        printf("@ loop=%f\n", (MPI_Wtime() - start) * 1e9);
    }
}

PROGRAM("fresh", run)
