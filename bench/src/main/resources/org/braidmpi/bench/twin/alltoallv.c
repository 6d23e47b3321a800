#include "twin.h"

static struct payload out, in;
static int *counts, *starts;

static int blocks_with(int other) {
    return 1 + (rank + other) % 2;
}

static int open_case(int size) {
    out = new_payload(size, 2 * ranks);
    in = new_payload(size, 2 * ranks);
    counts = new_payload(sizeof(int), ranks).data;
    starts = new_payload(sizeof(int), ranks).data;
    for (int other = 0; other < ranks; other++) {
        counts[other] = blocks_with(other) * out.count;
        starts[other] = 2 * other * out.count;
    }
    return 1;
}

static void step(void) {
    for (int dest = 0; dest < ranks; dest++) {
        for (int i = 0; i < blocks_with(dest); i++) {
            write_block(&out, 2 * dest + i, 2 * dest + i);
        }
    }
    MPI_Alltoallv(out.data, counts, starts, out.type, in.data, counts, starts, in.type, WORLD);
    for (int source = 0; source < ranks; source++) {
        for (int i = 0; i < blocks_with(source); i++) {
            read_block(&in, 2 * source + i, source, 2 * rank + i);
        }
    }
}

CASE("alltoallv", open_case, step, NULL)
