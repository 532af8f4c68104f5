/* bobbin_for_tiles: every point is in exactly one tile, of the size that was asked for. */
#include "support/test.h"

enum { LONGEST_SIDE = 70 };

struct canvas {
    size_t width, height, tile_width, tile_height;
    unsigned char coats[LONGEST_SIDE][LONGEST_SIDE];
};

static bool is_tile_side(size_t begin, size_t end, size_t tile, size_t length) {
    return begin < end && begin % tile == 0 && end <= length &&
           (end - begin == tile || (end == length && end - begin < tile));
}

static int paint(void *arg, size_t x_begin, size_t x_end, size_t y_begin, size_t y_end,
                 unsigned lane) {
    struct canvas *canvas = arg;
    if (!is_tile_side(x_begin, x_end, canvas->tile_width, canvas->width) ||
        !is_tile_side(y_begin, y_end, canvas->tile_height, canvas->height) ||
        lane > bobbin_pool_workers(world.pool))
        return 1;
    for (size_t y = y_begin; y < y_end; y++)
        for (size_t x = x_begin; x < x_end; x++)
            canvas->coats[y][x]++;
    return BOBBIN_OK;
}

static bobbin_result paint_canvas(void *arg) {
    struct canvas *canvas = arg;
    return bobbin_fail(bobbin_for_tiles(world.pool, canvas->width, canvas->height,
                                        canvas->tile_width, canvas->tile_height, paint, canvas));
}

static size_t random_tile_side(struct random *random) {
    return random_one_in(random, 10) ? SIZE_MAX : 1 + random_below(random, 20);
}

TEST(tiles_cover_each_point_once) {
    struct random random = {random_seed()};
    for (size_t round = 100 + scaled(400); round > 0; round--) {
        struct canvas canvas = {.width = random_below(&random, LONGEST_SIDE)};
        canvas.height = random_below(&random, LONGEST_SIDE);
        canvas.tile_width = random_tile_side(&random);
        canvas.tile_height = random_tile_side(&random);
        assert_ok(
            finish(launch((enum caller)(round % CALLER_KINDS), paint_canvas, &canvas)).status);
        for (size_t y = 0; y < LONGEST_SIDE; y++)
            for (size_t x = 0; x < LONGEST_SIDE; x++)
                assert_int_equal(canvas.coats[y][x], x < canvas.width && y < canvas.height);
    }
}

static int fail_at_the_corner(void *unused, size_t x_begin, size_t x_end, size_t y_begin,
                              size_t y_end, unsigned lane) {
    (void)unused, (void)x_end, (void)y_end, (void)lane;
    return x_begin == 0 && y_begin == 0 ? 9 : BOBBIN_OK;
}

TEST(a_tile_that_fails_stops_the_others) {
    assert_status(bobbin_for_tiles(world.pool, SIZE_MAX, 1, 1, 1, fail_at_the_corner, NULL), 9);
}

TEST(tiles_need_a_body_a_size_and_a_number_that_can_be_counted) {
    assert_misuse(bobbin_for_tiles(world.pool, 1, 1, 1, 1, NULL, NULL), BOBBIN_INVALID);
    assert_misuse(bobbin_for_tiles(world.pool, 1, 1, 0, 1, paint, NULL), BOBBIN_INVALID);
    assert_misuse(bobbin_for_tiles(world.pool, 1, 1, 1, 0, paint, NULL), BOBBIN_INVALID);
    assert_misuse(bobbin_for_tiles(world.pool, SIZE_MAX, 2, 1, 1, paint, NULL), BOBBIN_INVALID);
}
