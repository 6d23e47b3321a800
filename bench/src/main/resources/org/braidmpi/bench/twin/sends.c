#include "twin.h"

#define WINDOW 64

static struct payload data;
static int partner;

static int open_case(int size) {
    data = new_payload(size, 1);
    partner = partner_rank();
    return WINDOW * (ranks / 2);
}

static void step(void) {
    if (partner > rank) {
        for (int i = 0; i < WINDOW; i++) {
            write_block(&data, 0, i);
            MPI_Send(data.data, data.count, data.type, partner, 0, WORLD);
        }
        MPI_Recv(NULL, 0, MPI_BYTE, partner, 1, WORLD, MPI_STATUS_IGNORE);
    } else if (partner >= 0) {
        for (int i = 0; i < WINDOW; i++) {
            MPI_Recv(data.data, data.count, data.type, partner, 0, WORLD, MPI_STATUS_IGNORE);
            read_block(&data, 0, partner, i);
        }
        MPI_Send(NULL, 0, MPI_BYTE, partner, 1, WORLD);
    }
}

CASE("sends", open_case, step, NULL)
