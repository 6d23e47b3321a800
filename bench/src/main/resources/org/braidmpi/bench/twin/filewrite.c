#include <string.h>
#include <unistd.h>

#include "twin.h"

#define PIECE_BYTES 64

static struct payload out, in;
static MPI_File file;
static int bytes;

static int open_case(int size) {
    char name[64];
    long pid = getpid();
    MPI_Datatype piece, tile;
    bytes = size;
    out = new_payload(size, 1);
    in = new_payload(size, 1);
    MPI_Bcast(&pid, 1, MPI_LONG, 0, WORLD);
    snprintf(name, sizeof name, "braid-bench-%ld", pid);
    MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
    MPI_File_open(WORLD, name, MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL, &file);
    MPI_Type_contiguous(out.type == MPI_DOUBLE ? PIECE_BYTES / 8 : PIECE_BYTES, out.type, &piece);
    MPI_Type_create_resized(piece, 0, ranks * PIECE_BYTES, &tile);
    MPI_Type_commit(&tile);
    MPI_File_set_view(file, rank * PIECE_BYTES, out.type, tile, "native", MPI_INFO_NULL);
    MPI_Type_free(&piece);
    MPI_Type_free(&tile);
    return 1;
}

static void step(void) {
    write_block(&out, 0, 0);
    MPI_File_write_at_all(file, 0, out.data, out.count, out.type, MPI_STATUS_IGNORE);
}

static void close_case(void) {
    MPI_Barrier(WORLD);
    MPI_File_read_at(file, 0, in.data, in.count, in.type, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
    if (memcmp(in.data, out.data, bytes) != 0) {
        fail("the file does not hold what was written last");
    }
}

CASE("filewrite", open_case, step, close_case)
