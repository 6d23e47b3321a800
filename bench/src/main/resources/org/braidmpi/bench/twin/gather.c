#include "twin.h"

static struct payload out, in;

static int open_case(int size) {
    out = new_payload(size, 1);
    in = new_payload(size, ranks);
    return ranks;
}

static void step(void) {
    for (int root = 0; root < ranks; root++) {
        write_block(&out, 0, root);
        MPI_Gather(out.data, out.count, in.type, in.data, in.count, in.type, root, WORLD);
        for (int source = 0; rank == root && source < ranks; source++) {
            read_block(&in, source, source, root);
        }
    }
}

CASE("gather", open_case, step, NULL)
