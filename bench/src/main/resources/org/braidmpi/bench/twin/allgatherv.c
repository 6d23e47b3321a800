#include "twin.h"

static struct payload out, in;
static int *counts, *starts;

static int blocks_of(int source) {
    return 1 + source % 2;
}

static int open_case(int size) {
    out = new_payload(size, 2);
    in = new_payload(size, 2 * ranks);
    counts = new_payload(sizeof(int), ranks).data;
    starts = new_payload(sizeof(int), ranks).data;
    for (int source = 0; source < ranks; source++) {
        counts[source] = blocks_of(source) * out.count;
        starts[source] = 2 * source * out.count;
    }
    return 1;
}

static void step(void) {
    for (int i = 0; i < blocks_of(rank); i++) {
        write_block(&out, i, i);
    }
    MPI_Allgatherv(out.data, counts[rank], out.type, in.data, counts, starts, in.type, WORLD);
    for (int source = 0; source < ranks; source++) {
        for (int i = 0; i < blocks_of(source); i++) {
            read_block(&in, 2 * source + i, source, i);
        }
    }
}

CASE("allgatherv", open_case, step, NULL)
