#include "twin.h"

static struct payload out, in;

static int open_case(int size) {
    out = new_payload(size, 1);
    in = new_payload(size, 1);
    return ranks;
}

static void step(void) {
    for (int root = 0; root < ranks; root++) {
        write_block(&out, 0, root);
        MPI_Reduce(out.data, in.data, out.count, in.type, MPI_SUM, root, WORLD);
        if (rank == root) {
            read_sum(&in, root);
        }
    }
}

CASE("reduce", open_case, step, NULL)
