#include "twin.h"

static struct payload out, in;

static int open_case(int size) {
    out = new_payload(size, ranks);
    in = new_payload(size, ranks);
    return 1;
}

static void step(void) {
    for (int dest = 0; dest < ranks; dest++) {
        write_block(&out, dest, dest);
    }
    MPI_Alltoall(out.data, out.count, in.type, in.data, in.count, in.type, WORLD);
    for (int source = 0; source < ranks; source++) {
        read_block(&in, source, source, rank);
    }
}

CASE("alltoall", open_case, step, NULL)
