#include <math.h>

#include "twin.h"

#define FACES 6

static MPI_Datatype sent[FACES], received[FACES];
static double *cells;
static int inner, edge, strides[3], neighbors[2];

static MPI_Datatype plane(int axis, int layer) {
    int sizes[] = {edge, edge, edge}, subsizes[] = {inner, inner, inner}, starts[] = {1, 1, 1};
    MPI_Datatype type;
    subsizes[axis] = 1;
    starts[axis] = layer;
    MPI_Type_create_subarray(3, sizes, subsizes, starts, MPI_ORDER_C, MPI_DOUBLE, &type);
    MPI_Type_commit(&type);
    return type;
}

static int own_layer(int face) {
    return face % 2 == 0 ? 1 : inner;
}

static int ghost_layer(int face) {
    return face % 2 == 0 ? 0 : inner + 1;
}

static int open_case(int size) {
    inner = size < 8 ? 1 : (int) sqrt(size / 8);
    edge = inner + 2;
    strides[0] = edge * edge;
    strides[1] = edge;
    strides[2] = 1;
    cells = new_payload(8 * edge * edge, edge).data;
    neighbors[0] = (rank + ranks - 1) % ranks;
    neighbors[1] = (rank + 1) % ranks;
    for (int face = 0; face < FACES; face++) {
        sent[face] = plane(face / 2, own_layer(face));
        received[face] = plane(face / 2, ghost_layer(face));
    }
    return 1;
}

static void visit(int face, int writing) {
    int axis = face / 2, row = strides[axis == 0 ? 1 : 0], column = strides[axis == 2 ? 1 : 2];
    int skip = touch == TOUCH_ALL || axis == 2 ? 1 : LINE_BYTES / 8;
    int layer = (writing ? own_layer(face) : ghost_layer(face)) * strides[axis];
    int64_t key = writing ? key_of(rank, 0) + layer : key_of(neighbors[face % 2], 0) + own_layer(face ^ 1) * strides[axis];
    for (int i = 1; i <= inner; i++) {
        for (int j = 1; j <= inner; j += skip) {
            int at = i * row + j * column;
            if (writing) {
                cells[layer + at] = key + at;
            } else if (cells[layer + at] != (double) (key + at)) {
                fail("wrong payload");
            }
        }
    }
}

static void step(void) {
    MPI_Request requests[2 * FACES];
    for (int face = 0; face < FACES; face++) {
        if (touch != TOUCH_NONE) {
            visit(face, 1);
        }
        MPI_Irecv(cells, 1, received[face], neighbors[face % 2], face ^ 1, WORLD, &requests[face]);
    }
    for (int face = 0; face < FACES; face++) {
        MPI_Isend(cells, 1, sent[face], neighbors[face % 2], face, WORLD, &requests[FACES + face]);
    }
    MPI_Waitall(2 * FACES, requests, MPI_STATUSES_IGNORE);
    for (int face = 0; face < FACES && touch != TOUCH_NONE; face++) {
        visit(face, 0);
    }
}

static void close_case(void) {
    for (int face = 0; face < FACES; face++) {
        MPI_Type_free(&sent[face]);
        MPI_Type_free(&received[face]);
    }
}

CASE("halo3d", open_case, step, close_case)
