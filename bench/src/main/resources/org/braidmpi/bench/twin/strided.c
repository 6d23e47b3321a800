#define BLOCK 1
#include "columns.h"

CASE("strided", open_case, step, close_case)
