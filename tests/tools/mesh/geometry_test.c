/* The operations, checked by what they must preserve. */
#include "checks.h"

#include <stdio.h>

#ifdef SLOW_BUILD
enum { OUTLINES = 100 };
#else
enum { OUTLINES = 1000 };
#endif

static unsigned short seed[3] = {7, 8, 9};

static void put_vertex(struct bytes *file, vec3 position) {
    put_char(file, 'v');
    put_position(file, &(struct mesh){0}, position);
    put_char(file, '\n');
}

static void operations_have_a_fixed_order(void **state) {
    (void)state;
    struct edits edits = {
        .scale = XYZ(2, 3, 4), .rotate = XYZ(90, 0, 90), .translate = XYZ(10, 0, 0)};
    assert_output(text("v 1 1 1\nv 0 0 0\n"), WITH(.edits = edits), "v 14 2 3\nv 10 0 0\n");
    edits.center = true;
    assert_output(text("v 1 1 1\nv 0 0 0\n"), WITH(.edits = edits), "v 12 1 1.5\nv 8 -1 -1.5\n");
}

static void rotations_are_right_handed(void **state) {
    (void)state;
    assert_output(text("v 0 0 1\n"), WITH(.edits.rotate = XYZ(0, -270, 720)), "v 1 0 0\n");
    vec3 turned =
        succeed(text("v 2 0 0\n"), WITH(.edits.rotate = XYZ(0, 0, 30)))->figures.bounds.min;
    assert_close(turned.at[0], sqrt(3), 1e-15);
    assert_close(turned.at[1], 1, 1e-15);
}

static void normals_stay_perpendicular_and_keep_their_length(void **state) {
    (void)state;
    struct file output =
        written(text("v 1 0 0\nv 0 1 0\nv 0 0 1\nvn 2 2 2\nf 1//1 2//1 3//1\n"),
                WITH(.edits.scale = XYZ(2, -5, 0.3), .edits.rotate = XYZ(10, 20, 30)));
    vec3 v[4];
    char *at = (char *)output.data;
    for (int i = 0; i < 12; i++)
        v[i / 3].at[i % 3] = strtod(at + strspn(at, "\nvn"), &at);
    assert_string_equal(at, "\nf 1//1 3//1 2//1\n");
    vec3 outward = vec3_unit(vec3_cross(vec3_subtract(v[2], v[0]), vec3_subtract(v[1], v[0])));
    for (int axis = 0; axis < 3; axis++)
        assert_close(v[3].at[axis], outward.at[axis] * sqrt(12), 1e-12);
}

static void an_overflow_is_refused(void **state) {
    (void)state;
    assert_refused(text("v 1e300 0 0\n"), WITH(.edits.scale = XYZ(1e10, 1, 1)), 0, "too large");
}

static void area_is_exact_far_from_the_origin(void **state) {
    (void)state;
    struct request far = {.edits.translate = XYZ(1e12, 1e12, 1e12)};
    assert_close(succeed(text(TRIANGLE "f 1 2 3\n"), far)->figures.area, 0.5, 0);
}

/* Triangles that stuck out or overlapped would add area. Every start and every plane is tried. */
static void check_polygon(const double (*points)[2], size_t count, size_t starts) {
    for (size_t start = 0; start < starts; start++) {
        struct bytes bytes = {0};
        for (size_t i = 0; i < count; i++) {
            const double *point = points[(start + i) % count];
            vec3 position = vec3_of(5, 5, 5);
            position.at[start % 3] = point[0];
            position.at[(start + 1 + start / 3 % 2) % 3] = point[1];
            put_vertex(&bytes, position);
        }
        put_char(&bytes, 'f');
        for (size_t i = 1; i <= count; i++)
            put_text(&bytes, " "), put_integer(&bytes, (int64_t)i);
        struct figures whole = process(bytes.items, bytes.count, AS_IS).figures;
        struct figures cut =
            process(bytes.items, bytes.count, WITH(.edits.triangulate = true)).figures;
        free(bytes.items);
        assert_int_equal(cut.faces, count - 2);
        assert_close(cut.area, whole.area, 1e-9);
    }
}

#define CHECK_POLYGON(...)                                                                         \
    do {                                                                                           \
        const double points[][2] = {__VA_ARGS__};                                                  \
        check_polygon(points, COUNT_OF(points), 6 * COUNT_OF(points));                             \
    } while (0)

static void awkward_outlines_are_covered_exactly(void **state) {
    (void)state;
    /* A dart; an L with points along its edges; a repeated point at the inner corner. */
    CHECK_POLYGON({0, 0}, {4, 2}, {0, 4}, {1, 2});
    CHECK_POLYGON({0, 0}, {1, 0}, {2, 0}, {2, 1}, {1, 1}, {1, 2}, {0, 2}, {0, 1});
    CHECK_POLYGON({0, 0}, {2, 0}, {2, 1}, {1, 1}, {1, 1}, {1, 2}, {0, 2});
    /* A hole reached by a bridge; a bent line that sticks out; squares that touch at a corner. */
    CHECK_POLYGON({0, 0}, {3, 0}, {3, 3}, {0, 3}, {0, 0}, {1, 1}, {1, 2}, {2, 2}, {2, 1}, {1, 1});
    CHECK_POLYGON({0, 0}, {2, 0}, {2, 2}, {4, 3}, {4, 6}, {4, 3}, {2, 2}, {0, 2});
    CHECK_POLYGON({0, 0}, {1, 0}, {1, 1}, {2, 1}, {2, 2}, {1, 2}, {1, 1}, {0, 1});
    /* Squares joined by a bent line. */
    CHECK_POLYGON({0, 0}, {1, 0}, {1, 1}, {3, 1}, {3, 3}, {4, 3}, {4, 4}, {3, 4}, {3, 3}, {3, 1},
                  {1, 1}, {0, 1});
}

/* Pushes random edges out into empty squares, which leaves slits, holes and points in line. */
static size_t grow_outline(double (*points)[2], size_t most) {
    bool taken[64][64] = {[32][32] = true};
    memcpy(points, (double[][2]){{32, 32}, {33, 32}, {33, 33}, {32, 33}}, 4 * sizeof *points);
    size_t count = 4;
    for (size_t tries = 0; tries < most / 2 - 2; tries++) {
        size_t at = (size_t)nrand48(seed) % count;
        const double *a = points[at], *b = points[(at + 1) % count];
        double dx = b[1] - a[1], dy = a[0] - b[0];
        double added[2][2] = {{a[0] + dx, a[1] + dy}, {b[0] + dx, b[1] + dy}};
        bool *square = &taken[(int)fmin(a[0], added[1][0]) & 63][(int)fmin(a[1], added[1][1]) & 63];
        if (*square)
            continue;
        *square = true;
        memmove(points + at + 3, points + at + 1, (count - at - 1) * sizeof *points);
        memcpy(points + at + 1, added, sizeof added);
        count += 2;
    }
    return count;
}

/* Turned, so that points are in line only to within rounding. */
static void outlines_that_touch_themselves_are_covered_exactly(void **state) {
    (void)state;
    for (int round = 0; round < OUTLINES; round++) {
        double points[240][2], angle = round % 2 * erand48(seed);
        size_t count = grow_outline(points, COUNT_OF(points));
        for (size_t i = 0; i < count; i++) {
            double x = points[i][0], y = points[i][1];
            points[i][0] = x * cos(angle) - y * sin(angle);
            points[i][1] = x * sin(angle) + y * cos(angle);
        }
        check_polygon((const double(*)[2])points, count, 1);
    }
}

static void random_stars_and_skylines_are_covered_exactly(void **state) {
    (void)state;
    enum { MOST = 4000 };
    static double points[MOST][2];
    for (size_t round = 0; round < 120; round++) {
        size_t count = round < 118 ? 4 + round / 2 * 2 : MOST;
        for (size_t i = 0; i < count; i++) {
            double angle = 2 * M_PI * (double)i / (double)count, radius = 0.1 + erand48(seed);
            size_t column = (i + 1) / 2;
            points[i][0] = round % 2 ? radius * cos(angle) : (double)column;
            points[i][1] = round % 2 ? radius * sin(angle)
                           : i % 2   ? points[i - 1][1]
                                     : ceil(3 * radius);
        }
        if (round % 2 == 0) {
            points[count - 2][0] = points[count - 3][0];
            points[count - 1][0] = points[count - 1][1] = points[count - 2][1] = 0;
        }
        check_polygon((const double(*)[2])points, count, 3);
    }
}

static void a_tangled_outline_still_gives_its_triangles(void **state) {
    (void)state;
    struct file bow = text(TRIANGLE "v 1 1 0\nf 1 2 3 4\nf 1 1 1 1 1\nf 1 4 2 3 1 2 4 3\n");
    assert_int_equal(succeed(bow, WITH(.edits.triangulate = true))->figures.faces, 2 + 3 + 6);
}

static void a_weld_agrees_with_comparing_all_pairs(void **state) {
    (void)state;
    const double distances[] = {0, 1e-300, 0.05, 0.125, 0.3, 1e308};
    for (size_t round = 0; round < COUNT_OF(distances); round++) {
        struct bytes input = {0}, expected = {0};
        vec3 kept[1000];
        size_t kept_count = 0;
        for (size_t i = 0; i < COUNT_OF(kept); i++) {
            vec3 point;
            for (int axis = 0; axis < 3; axis++)
                point.at[axis] = i % 2 ? 2 * erand48(seed) - 1 : floor(8 * erand48(seed) - 4) / 8;
            put_vertex(&input, point);
            size_t near = 0;
            while (near < kept_count &&
                   vec3_length(vec3_subtract(kept[near], point)) > distances[round])
                near++;
            if (near == kept_count)
                put_vertex(&expected, kept[kept_count++] = point);
        }
        struct request weld = {.edits = {.weld = true, .weld_distance = distances[round]}};
        assert_same_file(written(keep(input), weld), keep(expected));
    }
}

static void new_normals_weigh_faces_by_area(void **state) {
    (void)state;
    struct file output = written(text("v 0 0 0\nv 1 0 0\nv 0 3 0\nv 0 0 4\nf 1 2 3\nf 1 4 2\n"),
                                 WITH(.edits.normals = true));
    assert_string_equal(output.data,
                        "v 0 0 0\nvn 0 0.8 0.6\nv 1 0 0\nvn 0 0.8 0.6\nv 0 3 0\nvn 0 0 1\n"
                        "v 0 0 4\nvn 0 1 0\nf 1//1 2//2 3//3\nf 1//1 4//4 2//2\n");
}

/* Large enough for every parallel loop to split. */
static void results_are_the_same_on_any_number_of_threads(void **state) {
    (void)state;
    struct bytes bytes = {0};
    for (int i = 0; i < 40000; i++) {
        put_vertex(&bytes, vec3_of((double)(nrand48(seed) % 300), i % 97, i % 5));
        put_text(&bytes, i < 3 ? "" : "f -1 -2 -3 -4\n");
    }
    struct file file = keep(bytes);
    struct request request = {.edits = {XYZ(0.1, -1, 1), XYZ(1, 2, 3), .center = true, .weld = true,
                                        .triangulate = true, .normals = true},
                              .target.format = FORMAT_PLY,
                              .threads = 1};
    struct outcome first = process(file.data, file.size, request);
    assert_int_equal(first.status, 0);
    struct file expected = keep(first.output);
    for (request.threads = 2; request.threads <= 8; request.threads *= 4) {
        struct outcome other = process(file.data, file.size, request);
        assert_true(same_figures(&other.figures, &first.figures));
        assert_same_file(keep(other.output), expected);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(operations_have_a_fixed_order),
        cmocka_unit_test(rotations_are_right_handed),
        cmocka_unit_test(normals_stay_perpendicular_and_keep_their_length),
        cmocka_unit_test(an_overflow_is_refused),
        cmocka_unit_test(area_is_exact_far_from_the_origin),
        cmocka_unit_test(awkward_outlines_are_covered_exactly),
        cmocka_unit_test(outlines_that_touch_themselves_are_covered_exactly),
        cmocka_unit_test(random_stars_and_skylines_are_covered_exactly),
        cmocka_unit_test(a_tangled_outline_still_gives_its_triangles),
        cmocka_unit_test(a_weld_agrees_with_comparing_all_pairs),
        cmocka_unit_test(new_normals_weigh_faces_by_area),
        cmocka_unit_test(results_are_the_same_on_any_number_of_threads),
    };
    return cmocka_run_group_tests(tests, NULL, checks_finish);
}
