#include "onesided.h"

static int open_case(int size) {
    return open_window(size, 0);
}

CASE("get_created", open_case, get_step, close_window)
