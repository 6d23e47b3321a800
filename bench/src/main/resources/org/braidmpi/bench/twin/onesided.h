/* One access and its flush, from each rank of the lower half to its partner. */
#include <string.h>

#include "twin.h"

static struct payload origin;
static MPI_Win win;
static int target;

static int open_window(int size, int allocated) {
    void *base;
    origin = new_payload(size, 1);
    if (allocated) {
        MPI_Win_allocate(size, 1, MPI_INFO_NULL, WORLD, &base, &win);
    } else {
        base = new_payload(size, 1).data;
        MPI_Win_create(base, size, 1, MPI_INFO_NULL, WORLD, &win);
    }
    memset(base, 0, size);
    MPI_Barrier(WORLD);
    target = partner_rank() > rank ? partner_rank() : -1;
    MPI_Win_lock_all(0, win);
    return 1;
}

static void close_window(void) {
    MPI_Win_unlock_all(win);
    MPI_Win_free(&win);
}

static inline void put_step(void) {
    if (target >= 0) {
        write_block(&origin, 0, 0);
        MPI_Put(origin.data, origin.count, origin.type, target, 0, origin.count, origin.type, win);
        MPI_Win_flush(target, win);
    }
}

static inline void get_step(void) {
    if (target >= 0) {
        MPI_Get(origin.data, origin.count, origin.type, target, 0, origin.count, origin.type, win);
        MPI_Win_flush(target, win);
    }
}

static __attribute__((unused)) int64_t old;

static inline void fetch_step(void) {
    if (target >= 0) {
        int64_t one = 1, expected = old + 1;
        MPI_Fetch_and_op(&one, &old, MPI_INT64_T, target, 0, MPI_SUM, win);
        MPI_Win_flush(target, win);
        if (old != expected) {
            fail("the counter is wrong");
        }
    }
}
