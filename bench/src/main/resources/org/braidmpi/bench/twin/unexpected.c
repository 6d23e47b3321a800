#include "twin.h"

static int depth, partner;
static uint32_t seed;

static void put(int tag) {
    MPI_Send(&tag, 1, MPI_INT, partner, tag, WORLD);
}

static void take(int tag) {
    int value;
    MPI_Recv(&value, 1, MPI_INT, partner, tag, WORLD, MPI_STATUS_IGNORE);
    if (value != tag) {
        fail("wrong match");
    }
}

static int open_case(int size) {
    partner = partner_rank();
    depth = partner < 0 ? 0 : size;
    seed = 0;
    for (int tag = 0; tag < depth; tag++) {
        put(tag);
    }
    return 2;
}

static void step(void) {
    if (partner < 0) {
        return;
    }
    seed = seed * 1664525 + 1013904223;
    int tag = (uint64_t) seed * depth >> 32;
    if (partner < rank) {
        take(depth);
    }
    take(tag);
    put(tag);
    put(depth);
    if (partner > rank) {
        take(depth);
    }
}

static void close_case(void) {
    for (int tag = 0; tag < depth; tag++) {
        take(tag);
    }
}

CASE("unexpected", open_case, step, close_case)
