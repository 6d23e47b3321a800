#include "twin.h"

static void run(char **args) {
    (void) args;
    MPI_Barrier(WORLD);
}

PROGRAM("startup", run)
