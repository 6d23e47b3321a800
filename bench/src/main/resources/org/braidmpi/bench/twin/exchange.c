#include "twin.h"

static struct payload out[2], in[2];
static int neighbors[2];

static int open_case(int size) {
    neighbors[0] = (rank + ranks - 1) % ranks;
    neighbors[1] = (rank + 1) % ranks;
    for (int side = 0; side < 2; side++) {
        out[side] = new_payload(size, 1);
        in[side] = new_payload(size, 1);
    }
    return 1;
}

static void step(void) {
    MPI_Request requests[4];
    for (int side = 0; side < 2; side++) {
        MPI_Irecv(in[side].data, in[side].count, in[side].type, neighbors[side], 1 - side, WORLD, &requests[side]);
    }
    for (int side = 0; side < 2; side++) {
        write_block(&out[side], 0, side);
        MPI_Isend(out[side].data, out[side].count, out[side].type, neighbors[side], side, WORLD, &requests[2 + side]);
    }
    MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
    for (int side = 0; side < 2; side++) {
        read_block(&in[side], 0, neighbors[side], 1 - side);
    }
}

CASE("exchange", open_case, step, NULL)
