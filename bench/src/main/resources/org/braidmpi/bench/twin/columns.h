/* A ping-pong of the columns of an array. The file that includes this defines BLOCK, the doubles of a block. */
#include "twin.h"

static MPI_Datatype columns[2];
static struct payload out, in;
static int partner;

static int open_case(int size) {
    int rows = (size + 8 * BLOCK - 1) / (8 * BLOCK), one = 1;
    MPI_Datatype vector;
    out = new_payload(2 * rows * BLOCK * 8, 1);
    in = new_payload(2 * rows * BLOCK * 8, 1);
    partner = partner_rank();
    MPI_Type_vector(rows, BLOCK, 2 * BLOCK, MPI_DOUBLE, &vector);
    for (int i = 0; i < 2; i++) {
        MPI_Aint displacement = 8 * BLOCK * i;
        MPI_Type_create_hindexed(1, &one, &displacement, vector, &columns[i]);
        MPI_Type_commit(&columns[i]);
    }
    MPI_Type_free(&vector);
    return 4;
}

static void step(void) {
    if (partner < 0) {
        return;
    }
    write_block(&out, 0, 0);
    for (int i = 0; i < 2; i++) {
        if (partner > rank) {
            MPI_Send(out.data, 1, columns[i], partner, 0, WORLD);
            MPI_Recv(in.data, 1, columns[i], partner, 0, WORLD, MPI_STATUS_IGNORE);
        } else {
            MPI_Recv(in.data, 1, columns[i], partner, 0, WORLD, MPI_STATUS_IGNORE);
            MPI_Send(out.data, 1, columns[i], partner, 0, WORLD);
        }
    }
    read_block(&in, 0, partner, 0);
}

static void close_case(void) {
    MPI_Type_free(&columns[0]);
    MPI_Type_free(&columns[1]);
}
