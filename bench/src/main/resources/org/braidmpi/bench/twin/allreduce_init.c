#include "twin.h"

/* Open MPI 4 has persistent collectives as an extension. */
#if defined(OPEN_MPI) && OMPI_MAJOR_VERSION < 5
#include <mpi-ext.h>
#define MPI_Allreduce_init MPIX_Allreduce_init
#endif

static struct payload out, in;
static MPI_Request request;

static int open_case(int size) {
    out = new_payload(size, 1);
    in = new_payload(size, 1);
    MPI_Allreduce_init(out.data, in.data, out.count, in.type, MPI_SUM, WORLD, MPI_INFO_NULL, &request);
    return 1;
}

static void step(void) {
    write_block(&out, 0, 0);
    MPI_Start(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    read_sum(&in, 0);
}

static void close_case(void) {
    MPI_Request_free(&request);
}

CASE("allreduce_init", open_case, step, close_case)
