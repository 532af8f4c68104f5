/* bobbin_for_tiles: a parallel for over the tiles, row by row, with one tile in each chunk. */
#include "base/assert.h"
#include "parallel/call.h"
#include "parallel/for.h"

struct tiling {
    bobbin_pool *pool;
    size_t width, height, tile_width, tile_height;
    size_t columns, rows;
    bobbin_tile_fn body;
    void *arg;
};

static size_t tiles_to_cover(size_t length, size_t tile) {
    return length / tile + (length % tile != 0);
}

static size_t tile_end(size_t begin, size_t tile, size_t length) {
    return length - begin > tile ? begin + tile : length;
}

static int tile_run(void *arg, size_t index, size_t end, unsigned lane) {
    const struct tiling *tiling = arg;
    ASSERT(end == index + 1);
    (void)end;
    const size_t x = index % tiling->columns * tiling->tile_width;
    const size_t y = index / tiling->columns * tiling->tile_height;
    return tiling->body(tiling->arg, x, tile_end(x, tiling->tile_width, tiling->width), y,
                        tile_end(y, tiling->tile_height, tiling->height), lane);
}

static int tiling_run(void *arg) {
    struct tiling *tiling = arg;
    const struct for_call call = {.pool = tiling->pool,
                                  .count = tiling->columns * tiling->rows,
                                  .grain = 1,
                                  .max_chunk = 1,
                                  .body = tile_run,
                                  .arg = tiling};
    return for_run(&call, (uintptr_t)tiling->body);
}

int bobbin_for_tiles(bobbin_pool *pool, size_t width, size_t height, size_t tile_width,
                     size_t tile_height, bobbin_tile_fn body, void *arg) {
    if (!body)
        return parallel_fail(pool, __func__, "the body is NULL");
    if (tile_width == 0 || tile_height == 0)
        return parallel_fail(pool, __func__, "the width or the height of a tile is 0");
    const size_t columns = tiles_to_cover(width, tile_width);
    const size_t rows = tiles_to_cover(height, tile_height);
    if (columns && rows > SIZE_MAX / columns)
        return parallel_fail(pool, __func__, "the number of tiles does not fit in a size_t");
    struct tiling tiling = {pool, width, height, tile_width, tile_height, columns, rows, body, arg};
    return parallel_call(pool, __func__, tiling_run, &tiling);
}
