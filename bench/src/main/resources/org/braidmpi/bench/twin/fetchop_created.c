#include "onesided.h"

static int open_case(int size) {
    (void) size;
    old = -1;
    return open_window(sizeof old, 0);
}

CASE("fetchop_created", open_case, fetch_step, close_window)
