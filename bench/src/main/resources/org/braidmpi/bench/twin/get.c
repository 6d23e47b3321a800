#include "onesided.h"

static int open_case(int size) {
    return open_window(size, 1);
}

CASE("get", open_case, get_step, close_window)
