#include "twin.h"

static struct payload out, in;
static MPI_Comm ring;

static int open_case(int size) {
    int periodic = 1;
    out = new_payload(size, 2);
    in = new_payload(size, 2);
    MPI_Cart_create(WORLD, 1, &ranks, &periodic, 0, &ring);
    return 1;
}

static void step(void) {
    write_block(&out, 0, 0);
    write_block(&out, 1, 0);
    MPI_Neighbor_alltoall(out.data, out.count, out.type, in.data, in.count, in.type, ring);
    read_block(&in, 0, (rank + ranks - 1) % ranks, 0);
    read_block(&in, 1, (rank + 1) % ranks, 0);
}

static void close_case(void) {
    MPI_Comm_free(&ring);
}

CASE("neighbors", open_case, step, close_case)
