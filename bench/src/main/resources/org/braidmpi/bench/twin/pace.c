/* What a solver reports: its result, and its time for an iteration once it runs steadily. */
#include <math.h>

#include "twin.h"

#define BLOCK 100

struct pace new_pace(void) {
    return (struct pace){MPI_Wtime(), INFINITY, 0};
}

void iteration_done(struct pace *pace) {
    if (++pace->iterations % BLOCK == 0) {
        double now = MPI_Wtime();
        pace->fastest = fmin(pace->fastest, (now - pace->mark) / BLOCK);
        pace->mark = now;
    }
}

void report(struct pace *pace, double checksum) {
    double seconds = pace->iterations < BLOCK ? (MPI_Wtime() - pace->mark) / pace->iterations : pace->fastest;
    if (rank == 0) {
        printf("@ pace=%f checksum=%.17g\n", seconds * 1e9, checksum);
    }
}
