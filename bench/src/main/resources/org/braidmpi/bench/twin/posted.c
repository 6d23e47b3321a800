#include "twin.h"

static MPI_Request *requests;
static int *inbox, depth, partner;
static uint32_t seed;

static void post(int tag) {
    inbox[tag] = -1;
    MPI_Irecv(&inbox[tag], 1, MPI_INT, partner, tag, WORLD, &requests[tag]);
}

static int open_case(int size) {
    partner = partner_rank();
    depth = partner < 0 ? 0 : size;
    seed = 0;
    requests = new_payload(sizeof *requests, depth).data;
    inbox = new_payload(sizeof *inbox, depth).data;
    for (int tag = 0; tag < depth; tag++) {
        post(tag);
    }
    return 2;
}

static void step(void) {
    if (partner < 0) {
        return;
    }
    seed = seed * 1664525 + 1013904223;
    int tag = (uint64_t) seed * depth >> 32;
    if (partner > rank) {
        MPI_Send(&tag, 1, MPI_INT, partner, tag, WORLD);
    }
    MPI_Wait(&requests[tag], MPI_STATUS_IGNORE);
    if (inbox[tag] != tag) {
        fail("wrong match");
    }
    post(tag);
    if (partner < rank) {
        MPI_Send(&tag, 1, MPI_INT, partner, tag, WORLD);
    }
}

static void close_case(void) {
    for (int tag = 0; tag < depth; tag++) {
        MPI_Send(&tag, 1, MPI_INT, partner, tag, WORLD);
    }
    MPI_Waitall(depth, requests, MPI_STATUSES_IGNORE);
}

CASE("posted", open_case, step, close_case)
