#include "twin.h"

static struct payload out, in;

static int open_case(int size) {
    out = new_payload(size, 1);
    in = new_payload(size, 1);
    return ranks;
}

static void step(void) {
    for (int root = 0; root < ranks; root++) {
        if (rank == root) {
            write_block(&out, 0, 0);
            MPI_Bcast(out.data, out.count, in.type, root, WORLD);
        } else {
            MPI_Bcast(in.data, in.count, in.type, root, WORLD);
            read_block(&in, 0, root, 0);
        }
    }
}

CASE("bcast", open_case, step, NULL)
