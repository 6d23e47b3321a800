#include "twin.h"

#define CALLS 10000
#define WARM_BLOCKS 9

static double time_block(void) {
    double start = MPI_Wtime(), out, in;
    for (int i = 0; i < CALLS; i++) {
        out = i;
        MPI_Allreduce(&out, &in, 1, MPI_DOUBLE, MPI_SUM, WORLD);
        if (in != (double) i * ranks) {
            fail("wrong sum");
        }
    }
    out = (MPI_Wtime() - start) * 1e9 / CALLS;
    MPI_Allreduce(&out, &in, 1, MPI_DOUBLE, MPI_MAX, WORLD);
    return in;
}

static int ascending(const void *a, const void *b) {
    double x = *(const double *) a, y = *(const double *) b;
    return (x > y) - (x < y);
}

static void run(char **args) {
    double first = time_block(), spent = first, warm[WARM_BLOCKS];
    while (spent * CALLS < atoi(args[0]) * 1e6) {
        spent += time_block();
    }
    for (int i = 0; i < WARM_BLOCKS; i++) {
        warm[i] = time_block();
    }
    qsort(warm, WARM_BLOCKS, sizeof *warm, ascending);
    if (rank == 0) {
        printf("@ init=%f first=%f warm=%f\n", init_nanos, first, warm[WARM_BLOCKS / 2]);
    }
}

PROGRAM("first", run)
