#include "twin.h"

static struct payload out, in;
static MPI_Comm farm;

static int open_case(int size) {
    out = new_payload(size, 1);
    in = new_payload(size, 1);
    MPI_Comm_dup(WORLD, &farm);
    return ranks - 1;
}

static void receive_any(void) {
    MPI_Status found;
    int count;
    MPI_Probe(MPI_ANY_SOURCE, MPI_ANY_TAG, farm, &found);
    MPI_Get_count(&found, in.type, &count);
    MPI_Recv(in.data, count, in.type, found.MPI_SOURCE, found.MPI_TAG, farm, MPI_STATUS_IGNORE);
    read_block(&in, 0, found.MPI_SOURCE, found.MPI_TAG);
}

static void send_to(int dest, int task) {
    write_block(&out, 0, task);
    MPI_Send(out.data, out.count, out.type, dest, task, farm);
}

static void step(void) {
    if (rank != 0) {
        receive_any();
        send_to(0, rank);
        return;
    }
    for (int worker = 1; worker < ranks; worker++) {
        send_to(worker, worker);
    }
    for (int worker = 1; worker < ranks; worker++) {
        receive_any();
    }
}

static void close_case(void) {
    MPI_Comm_free(&farm);
}

CASE("farm", open_case, step, close_case)
