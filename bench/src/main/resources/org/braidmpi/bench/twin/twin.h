/* The C twin of Braid's benchmark. Each loop here has a Java counterpart of the same name. */
#ifndef TWIN_H
#define TWIN_H

#include <mpi.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define WORLD MPI_COMM_WORLD
#define LINE_BYTES 64

extern int rank, ranks;
extern double init_nanos;

/* One operation of the benchmark. open returns how many operations one step makes. close may be NULL. */
struct twin_case {
    const char *name;
    int (*open)(int size);
    void (*step)(void);
    void (*close)(void);
};

/* A whole program, which runs between Init and Finalize. */
struct twin_program {
    const char *name;
    void (*run)(char **args);
};

void add_case(struct twin_case entry);
void add_program(struct twin_program entry);

#define CASE(name, open, step, close) \
    __attribute__((constructor)) static void add_##step(void) { add_case((struct twin_case){name, open, step, close}); }
#define PROGRAM(name, run) \
    __attribute__((constructor)) static void add_##run(void) { add_program((struct twin_program){name, run}); }

struct pace {
    double mark, fastest;
    int iterations;
};

struct pace new_pace(void);
void iteration_done(struct pace *pace);
void report(struct pace *pace, double checksum);

/* Blocks of count elements: doubles, or bytes where the size is no multiple of 8. */
struct payload {
    void *data;
    int count;
    MPI_Datatype type;
};

enum touch { TOUCH_NONE, TOUCH_LINES, TOUCH_ALL };

extern enum touch touch;
extern int64_t step_number;

/* The memory is freed when the case closes. */
struct payload new_payload(int bytes, int blocks);
void free_payloads(void);
void stamp(struct payload *p, int block, int64_t key);
void compare(struct payload *p, int block, int64_t key, int64_t slope);
_Noreturn void fail(const char *message);

static inline int64_t key_of(int source, int label) {
    return step_number * 7 + source * 1009L + label * 31L;
}

static inline void write_block(struct payload *p, int block, int label) {
    if (touch != TOUCH_NONE) {
        stamp(p, block, key_of(rank, label));
    }
}

static inline void read_block(struct payload *p, int block, int source, int label) {
    if (touch != TOUCH_NONE) {
        compare(p, block, key_of(source, label), 1);
    }
}

static inline void read_sum(struct payload *p, int label) {
    if (touch != TOUCH_NONE) {
        int64_t sum = 0;
        for (int source = 0; source < ranks; source++) {
            sum += key_of(source, label);
        }
        compare(p, 0, sum, ranks);
    }
}

/* Rank r of the lower half is paired with rank r of the upper half. An odd rank out has no partner: -1. */
static inline int partner_rank(void) {
    int half = ranks / 2;
    return rank < half ? rank + half : rank < 2 * half ? rank - half : -1;
}

#endif
