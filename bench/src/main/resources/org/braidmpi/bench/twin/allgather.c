#include "twin.h"

static struct payload out, in;

static int open_case(int size) {
    out = new_payload(size, 1);
    in = new_payload(size, ranks);
    return 1;
}

static void step(void) {
    write_block(&out, 0, 0);
    MPI_Allgather(out.data, out.count, in.type, in.data, in.count, in.type, WORLD);
    for (int source = 0; source < ranks; source++) {
        read_block(&in, source, source, 0);
    }
}

CASE("allgather", open_case, step, NULL)
