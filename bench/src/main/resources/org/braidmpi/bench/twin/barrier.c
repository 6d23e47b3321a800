#include "twin.h"

static int open_case(int size) {
    (void) size;
    return 1;
}

static void step(void) {
    MPI_Barrier(WORLD);
}

CASE("barrier", open_case, step, NULL)
