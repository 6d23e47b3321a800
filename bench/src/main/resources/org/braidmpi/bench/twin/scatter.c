#include "twin.h"

static struct payload out, in;

static int open_case(int size) {
    out = new_payload(size, ranks);
    in = new_payload(size, 1);
    return ranks;
}

static void step(void) {
    for (int root = 0; root < ranks; root++) {
        for (int dest = 0; rank == root && dest < ranks; dest++) {
            write_block(&out, dest, dest);
        }
        MPI_Scatter(out.data, out.count, in.type, in.data, in.count, in.type, root, WORLD);
        read_block(&in, 0, root, rank);
    }
}

CASE("scatter", open_case, step, NULL)
