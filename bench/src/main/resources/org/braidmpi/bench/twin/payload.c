/* Message contents: every element follows from the step, the sender and its place, so a wrong one is noticed. */
#include <string.h>

#include "twin.h"

enum touch touch;
int64_t step_number;

static void **owned;
static int owned_count;

struct payload new_payload(int bytes, int blocks) {
    size_t length = (size_t) bytes * blocks;
    void *data;
    owned = realloc(owned, (owned_count + 1) * sizeof *owned);
    if (owned == NULL || posix_memalign(&data, 4096, length + 1) != 0) {
        fail("out of memory");
    }
    memset(data, 0, length);
    owned[owned_count++] = data;
    return bytes % 8 == 0 ? (struct payload){data, bytes / 8, MPI_DOUBLE} : (struct payload){data, bytes, MPI_UINT8_T};
}

void free_payloads(void) {
    while (owned_count > 0) {
        free(owned[--owned_count]);
    }
}

static int stride_of(struct payload *p) {
    return touch == TOUCH_ALL ? 1 : p->type == MPI_DOUBLE ? LINE_BYTES / 8 : LINE_BYTES;
}

void stamp(struct payload *p, int block, int64_t key) {
    int stride = stride_of(p), count = p->count;
    size_t from = (size_t) block * count;
    if (p->type == MPI_DOUBLE) {
        double *data = (double *) p->data + from;
        for (int i = 0; i < count; i += stride) {
            data[i] = key + i;
        }
    } else {
        uint8_t *data = (uint8_t *) p->data + from;
        for (int i = 0; i < count; i += stride) {
            data[i] = key + i;
        }
    }
}

void compare(struct payload *p, int block, int64_t key, int64_t slope) {
    int stride = stride_of(p), count = p->count;
    size_t from = (size_t) block * count;
    if (p->type == MPI_DOUBLE) {
        double *data = (double *) p->data + from;
        for (int i = 0; i < count; i += stride) {
            if (data[i] != (double) (key + slope * i)) {
                fail("wrong payload");
            }
        }
    } else {
        uint8_t *data = (uint8_t *) p->data + from;
        for (int i = 0; i < count; i += stride) {
            if (data[i] != (uint8_t) (key + slope * i)) {
                fail("wrong payload");
            }
        }
    }
}
