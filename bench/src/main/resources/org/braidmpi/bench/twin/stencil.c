#include "twin.h"

#define ROWS 256
#define COLUMNS 1024
#define SUM_EVERY 10

/* Rows a power of two apart would compete for the same places in the caches. */
typedef double row_t[COLUMNS + 8];

static row_t *new_grid(void) {
    row_t *grid = new_payload(sizeof(row_t), ROWS + 2).data;
    for (int row = 0; row < ROWS + 2; row++) {
        for (int column = 0; column < COLUMNS; column++) {
            grid[row][column] = 1 + (double) ((rank * ROWS + row) * column % 1009) / 1009;
        }
    }
    return grid;
}

static void relax(const double *up, const double *middle, const double *down, double *restrict out) {
    for (int i = 1; i < COLUMNS - 1; i++) {
        out[i] = 0.25 * (up[i] + down[i] + middle[i - 1] + middle[i + 1]);
    }
}

static double sum_of_squares(row_t *grid) {
    double sum = 0;
    for (int row = 1; row <= ROWS; row++) {
        for (int column = 0; column < COLUMNS; column++) {
            sum += grid[row][column] * grid[row][column];
        }
    }
    return sum;
}

static void shift(double *out, int dest, double *in, int source) {
    MPI_Sendrecv(out, COLUMNS, MPI_DOUBLE, dest, 0, in, COLUMNS, MPI_DOUBLE, source, 0, WORLD, MPI_STATUS_IGNORE);
}

static void run(char **args) {
    int above = rank == 0 ? MPI_PROC_NULL : rank - 1, below = rank == ranks - 1 ? MPI_PROC_NULL : rank + 1;
    row_t *grid = new_grid(), *next = new_grid();
    double sum = 0;
    struct pace pace = new_pace();
    for (int sweep = 0, sweeps = atoi(args[0]); sweep < sweeps; sweep++) {
        shift(grid[1], above, grid[ROWS + 1], below);
        shift(grid[ROWS], below, grid[0], above);
        for (int row = 1; row <= ROWS; row++) {
            relax(grid[row - 1], grid[row], grid[row + 1], next[row]);
        }
        row_t *swapped = grid;
        grid = next;
        next = swapped;
        if (sweep % SUM_EVERY == 0) {
            sum = sum_of_squares(grid);
            MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, WORLD);
        }
        iteration_done(&pace);
    }
    report(&pace, sum);
}

PROGRAM("stencil", run)
