#include "twin.h"

static struct payload out, in;

static int open_case(int size) {
    out = new_payload(size, 1);
    in = new_payload(size, 1);
    return 1;
}

static void step(void) {
    write_block(&out, 0, 0);
    MPI_Allreduce(out.data, in.data, out.count, in.type, MPI_SUM, WORLD);
    read_sum(&in, 0);
}

CASE("allreduce", open_case, step, NULL)
