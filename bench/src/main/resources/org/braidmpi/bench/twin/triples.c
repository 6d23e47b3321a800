#define BLOCK 3
#include "columns.h"

CASE("triples", open_case, step, close_case)
