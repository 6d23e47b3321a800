#include "twin.h"

static struct payload out, in;
static int *counts;

static int open_case(int size) {
    out = new_payload(size, ranks);
    in = new_payload(size, 1);
    counts = new_payload(sizeof(int), ranks).data;
    for (int dest = 0; dest < ranks; dest++) {
        counts[dest] = out.count;
    }
    return 1;
}

static void step(void) {
    for (int dest = 0; dest < ranks; dest++) {
        write_block(&out, dest, dest);
    }
    MPI_Reduce_scatter(out.data, in.data, counts, in.type, MPI_SUM, WORLD);
    read_sum(&in, rank);
}

CASE("reduce_scatter", open_case, step, NULL)
