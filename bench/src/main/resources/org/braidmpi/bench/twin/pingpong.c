#include "twin.h"

static struct payload out, in;
static int partner;

static int open_case(int size) {
    out = new_payload(size, 1);
    in = new_payload(size, 1);
    partner = partner_rank();
    return 2;
}

static void send_one(void) {
    write_block(&out, 0, 0);
    MPI_Send(out.data, out.count, out.type, partner, 0, WORLD);
}

static void receive_one(void) {
    MPI_Recv(in.data, in.count, in.type, partner, 0, WORLD, MPI_STATUS_IGNORE);
    read_block(&in, 0, partner, 0);
}

static void step(void) {
    if (partner > rank) {
        send_one();
        receive_one();
    } else if (partner >= 0) {
        receive_one();
        send_one();
    }
}

CASE("pingpong", open_case, step, NULL)
