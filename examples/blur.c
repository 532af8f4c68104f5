/* A box blur of an image, one tile at a time. A tile sums its rows, and then sums those sums down
 * each column. The row sums of one tile fit in the cache, where those of the whole image would not.
 */
#include "check.h"

#include <bobbin.h>

enum { WIDTH = 1000, HEIGHT = 700, TILE = 64, RADIUS = 3, SPAN = 2 * RADIUS + 1 };

struct image {
    uint8_t pixels[HEIGHT][WIDTH];
};

/* A tile needs the sums of RADIUS more rows above it and below it. */
struct row_sums {
    uint16_t at[TILE + 2 * RADIUS][TILE];
};

struct blur {
    const struct image *source;
    struct image *target;
    struct row_sums *scratch; /* one for each lane */
};

/* The position `offset - RADIUS` away from `centre`. Beyond an edge, the edge is repeated. */
static size_t neighbour(size_t centre, size_t offset, size_t length) {
    const size_t position = centre + offset < RADIUS ? 0 : centre + offset - RADIUS;
    return position < length ? position : length - 1;
}

static void sum_rows(const struct image *source, struct row_sums *rows, size_t x_begin,
                     size_t x_end, size_t y_begin, size_t y_end) {
    for (size_t row = 0; row < y_end - y_begin + SPAN - 1; row++) {
        const uint8_t *pixels = source->pixels[neighbour(y_begin, row, HEIGHT)];
        for (size_t x = x_begin; x < x_end; x++) {
            unsigned sum = 0;
            for (size_t offset = 0; offset < SPAN; offset++)
                sum += pixels[neighbour(x, offset, WIDTH)];
            rows->at[row][x - x_begin] = (uint16_t)sum;
        }
    }
}

static void sum_columns(const struct row_sums *rows, struct image *target, size_t x_begin,
                        size_t x_end, size_t y_begin, size_t y_end) {
    for (size_t y = y_begin; y < y_end; y++) {
        for (size_t x = x_begin; x < x_end; x++) {
            unsigned sum = 0;
            for (size_t offset = 0; offset < SPAN; offset++)
                sum += rows->at[y - y_begin + offset][x - x_begin];
            target->pixels[y][x] = (uint8_t)(sum / (SPAN * SPAN));
        }
    }
}

static int blur_tile(void *arg, size_t x_begin, size_t x_end, size_t y_begin, size_t y_end,
                     unsigned lane) {
    const struct blur *blur = arg;
    struct row_sums *rows = &blur->scratch[lane];
    sum_rows(blur->source, rows, x_begin, x_end, y_begin, y_end);
    sum_columns(rows, blur->target, x_begin, x_end, y_begin, y_end);
    return BOBBIN_OK;
}

/* The definition of the blur, to check the tiles against. */
static unsigned mean_around(const struct image *image, size_t x, size_t y) {
    unsigned sum = 0;
    for (size_t down = 0; down < SPAN; down++)
        for (size_t across = 0; across < SPAN; across++)
            sum += image->pixels[neighbour(y, down, HEIGHT)][neighbour(x, across, WIDTH)];
    return sum / (SPAN * SPAN);
}

int main(void) {
    static struct image sharp, soft;
    for (size_t y = 0; y < HEIGHT; y++)
        for (size_t x = 0; x < WIDTH; x++)
            sharp.pixels[y][x] = (uint8_t)(x * x / 16 ^ y * 7);

    bobbin_pool *pool = bobbin_pool_create(NULL);
    CHECK(pool);
    struct blur blur = {&sharp, &soft, calloc(bobbin_pool_workers(pool) + 1, sizeof *blur.scratch)};
    CHECK(blur.scratch);
    CHECK(bobbin_for_tiles(pool, WIDTH, HEIGHT, TILE, TILE, blur_tile, &blur) == BOBBIN_OK);

    for (size_t y = 0; y < HEIGHT; y++)
        for (size_t x = 0; x < WIDTH; x++)
            CHECK(soft.pixels[y][x] == mean_around(&sharp, x, y));
    printf("blurred %d x %d pixels in tiles of %d x %d\n", WIDTH, HEIGHT, TILE, TILE);
    free(blur.scratch);
    bobbin_pool_destroy(pool);
    return 0;
}
