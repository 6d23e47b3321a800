#include <pthread.h>

#include "twin.h"

#define THREADS 4
#define TRIPS 32

static struct lane {
    struct payload out, in;
    pthread_t thread;
    int tag;
} lanes[THREADS];
static pthread_barrier_t gate;
static int partner, closing;

static void make_trips(struct lane *lane) {
    for (int trip = 0; trip < TRIPS && partner >= 0; trip++) {
        for (int leg = 0; leg < 2; leg++) {
            if ((leg == 0) == (partner > rank)) {
                write_block(&lane->out, 0, trip * THREADS + lane->tag);
                MPI_Send(lane->out.data, lane->out.count, lane->out.type, partner, lane->tag, WORLD);
            } else {
                MPI_Recv(lane->in.data, lane->in.count, lane->in.type, partner, lane->tag, WORLD, MPI_STATUS_IGNORE);
                read_block(&lane->in, 0, partner, trip * THREADS + lane->tag);
            }
        }
    }
}

static void *follow(void *lane) {
    for (pthread_barrier_wait(&gate); !closing; pthread_barrier_wait(&gate)) {
        make_trips(lane);
        pthread_barrier_wait(&gate);
    }
    return NULL;
}

static int open_case(int size) {
    int level;
    MPI_Query_thread(&level);
    if (level != MPI_THREAD_MULTIPLE) {
        fail("the library does not give MPI_THREAD_MULTIPLE");
    }
    partner = partner_rank();
    closing = 0;
    pthread_barrier_init(&gate, NULL, THREADS);
    for (int i = 0; i < THREADS; i++) {
        lanes[i] = (struct lane){.out = new_payload(size, 1), .in = new_payload(size, 1), .tag = i};
        if (i > 0 && pthread_create(&lanes[i].thread, NULL, follow, &lanes[i]) != 0) {
            fail("cannot start a thread");
        }
    }
    return 2 * TRIPS * THREADS;
}

static void step(void) {
    pthread_barrier_wait(&gate);
    make_trips(&lanes[0]);
    pthread_barrier_wait(&gate);
}

static void close_case(void) {
    closing = 1;
    pthread_barrier_wait(&gate);
    for (int i = 1; i < THREADS; i++) {
        pthread_join(lanes[i].thread, NULL);
    }
    pthread_barrier_destroy(&gate);
}

CASE("threads", open_case, step, close_case)
