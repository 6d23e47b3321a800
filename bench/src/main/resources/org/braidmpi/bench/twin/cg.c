#include "twin.h"

#define WIDTH 256
#define UNKNOWNS (WIDTH * 64)
#define RESTART_EVERY 100

static int row_starts[UNKNOWNS + 1], columns[5 * UNKNOWNS];
static double entries[5 * UNKNOWNS], solution[UNKNOWNS], residual[UNKNOWNS], product[UNKNOWNS];
static double direction[UNKNOWNS + 2 * WIDTH];

static void assemble(void) {
    for (int i = 0, used = 0; i < UNKNOWNS; i++) {
        int neighbours[] = {
            i < WIDTH ? UNKNOWNS + i : i - WIDTH,
            i % WIDTH == 0 ? -1 : i - 1,
            i,
            i % WIDTH == WIDTH - 1 ? -1 : i + 1,
            i + WIDTH < UNKNOWNS ? i + WIDTH : i + 2 * WIDTH,
        };
        for (int k = 0; k < 5; k++) {
            if (neighbours[k] >= 0) {
                columns[used] = neighbours[k];
                entries[used++] = neighbours[k] == i ? 4 : -1;
            }
        }
        row_starts[i + 1] = used;
    }
}

static void multiply(void) {
    for (int i = 0; i < UNKNOWNS; i++) {
        double total = 0;
        for (int k = row_starts[i]; k < row_starts[i + 1]; k++) {
            total += entries[k] * direction[columns[k]];
        }
        product[i] = total;
    }
}

static void combine(double *restrict x, double a, const double *y, double b) {
    for (int i = 0; i < UNKNOWNS; i++) {
        x[i] = a * x[i] + b * y[i];
    }
}

static double dot(const double *x, const double *y) {
    double total = 0;
    for (int i = 0; i < UNKNOWNS; i++) {
        total += x[i] * y[i];
    }
    double sum = total;
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, WORLD);
    return sum;
}

static double restart(void) {
    for (int i = 0; i < UNKNOWNS; i++) {
        solution[i] = 0;
        direction[i] = residual[i] = 1 + (rank + i) % 7;
    }
    return dot(residual, residual);
}

static void shift(double *out, int dest, double *in, int source) {
    MPI_Sendrecv(out, WIDTH, MPI_DOUBLE, dest, 0, in, WIDTH, MPI_DOUBLE, source, 0, WORLD, MPI_STATUS_IGNORE);
}

static double iterate(double norm) {
    int above = rank == 0 ? MPI_PROC_NULL : rank - 1, below = rank == ranks - 1 ? MPI_PROC_NULL : rank + 1;
    shift(direction, above, direction + UNKNOWNS + WIDTH, below);
    shift(direction + UNKNOWNS - WIDTH, below, direction + UNKNOWNS, above);
    multiply();
    double step = norm / dot(direction, product);
    combine(solution, 1, direction, step);
    combine(residual, 1, product, -step);
    double next = dot(residual, residual);
    combine(direction, next / norm, residual, 1);
    return next;
}

static void run(char **args) {
    assemble();
    struct pace pace = new_pace();
    double norm = 0;
    for (int i = 0, iterations = atoi(args[0]); i < iterations; i++) {
        norm = iterate(i % RESTART_EVERY == 0 ? restart() : norm);
        iteration_done(&pace);
    }
    report(&pace, dot(solution, solution));
}

PROGRAM("cg", run)
