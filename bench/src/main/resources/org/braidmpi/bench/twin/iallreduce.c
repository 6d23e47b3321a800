#include "twin.h"

static struct payload out, in;

static int open_case(int size) {
    out = new_payload(size, 1);
    in = new_payload(size, 1);
    return 1;
}

static void step(void) {
    MPI_Request request;
    write_block(&out, 0, 0);
    MPI_Iallreduce(out.data, in.data, out.count, in.type, MPI_SUM, WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    read_sum(&in, 0);
}

CASE("iallreduce", open_case, step, NULL)
