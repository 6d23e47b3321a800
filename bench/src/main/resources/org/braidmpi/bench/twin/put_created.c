#include "onesided.h"

static int open_case(int size) {
    return open_window(size, 0);
}

CASE("put_created", open_case, put_step, close_window)
