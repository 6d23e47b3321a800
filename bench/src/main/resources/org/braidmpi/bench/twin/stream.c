#include "twin.h"

#define MAX_WINDOW 64
#define WINDOW_BYTES (8 << 20)

static struct payload slots[MAX_WINDOW];
static MPI_Request requests[MAX_WINDOW];
static int window, partner;

static int open_case(int size) {
    window = size <= WINDOW_BYTES / MAX_WINDOW ? MAX_WINDOW : size > WINDOW_BYTES / 2 ? 2 : WINDOW_BYTES / size;
    for (int i = 0; i < window; i++) {
        slots[i] = new_payload(size, 1);
    }
    partner = partner_rank();
    return window * (ranks / 2);
}

static void step(void) {
    if (partner > rank) {
        for (int i = 0; i < window; i++) {
            write_block(&slots[i], 0, i);
            MPI_Isend(slots[i].data, slots[i].count, slots[i].type, partner, 0, WORLD, &requests[i]);
        }
        MPI_Waitall(window, requests, MPI_STATUSES_IGNORE);
        MPI_Recv(NULL, 0, MPI_BYTE, partner, 1, WORLD, MPI_STATUS_IGNORE);
    } else if (partner >= 0) {
        for (int i = 0; i < window; i++) {
            MPI_Irecv(slots[i].data, slots[i].count, slots[i].type, partner, 0, WORLD, &requests[i]);
        }
        MPI_Waitall(window, requests, MPI_STATUSES_IGNORE);
        for (int i = 0; i < window; i++) {
            read_block(&slots[i], 0, partner, i);
        }
        MPI_Send(NULL, 0, MPI_BYTE, partner, 1, WORLD);
    }
}

CASE("stream", open_case, step, NULL)
