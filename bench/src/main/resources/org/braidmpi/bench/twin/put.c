#include "onesided.h"

static int open_case(int size) {
    return open_window(size, 1);
}

CASE("put", open_case, put_step, close_window)
