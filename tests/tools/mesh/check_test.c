/* The print check. */
#include "checks.h"

#define CUBE_CORNERS "v 0 0 0\nv 2 0 0\nv 2 2 0\nv 0 2 0\nv 0 0 2\nv 2 0 2\nv 2 2 2\nv 0 2 2\n"
#define FIVE_SIDES "f -8 -5 -6 -7\nf -8 -7 -3 -4\nf -7 -6 -2 -3\nf -6 -5 -1 -2\nf -5 -8 -4 -1\n"
#define SIDES FIVE_SIDES "f -4 -3 -2 -1\n"
#define CUBE CUBE_CORNERS SIDES

static void assert_soundness(struct file file, struct request request, struct soundness expected) {
    request.check = true;
    const struct soundness *actual = &succeed(file, request)->soundness;
    assert_int_equal(actual->open_edges, expected.open_edges);
    assert_int_equal(actual->nonmanifold_edges, expected.nonmanifold_edges);
    assert_int_equal(actual->flipped_edges, expected.flipped_edges);
    assert_int_equal(actual->degenerate_faces, expected.degenerate_faces);
    assert_int_equal(actual->parts, expected.parts);
    assert_int_equal(actual->watertight, expected.watertight);
    if (isnan(expected.volume))
        assert_true(isnan(actual->volume));
    else
        assert_close(actual->volume, expected.volume, 1e-12);
}

#define FINDS(...) ((struct soundness){__VA_ARGS__})

static void a_cube_is_watertight_in_any_form_and_place(void **state) {
    (void)state;
    const struct soundness sound = {.parts = 1, .watertight = true, .volume = 8};
    assert_soundness(text(CUBE), AS_IS, sound);
    assert_soundness(text(CUBE "v 9 9 9\nl 1 9\n"), AS_IS, sound);
    assert_soundness(written(text(CUBE), WITH(.target.format = FORMAT_STL)), AS_IS, sound);
    assert_soundness(text(CUBE), WITH(.edits = {XYZ(-1, 1, 1), .translate = XYZ(1e9, 1e9, 1e9)}),
                     sound);
}

static void each_defect_is_counted(void **state) {
    (void)state;
    assert_soundness(text(CUBE_CORNERS FIVE_SIDES), AS_IS,
                     FINDS(.open_edges = 4, .parts = 1, .volume = NAN));
    assert_soundness(text(CUBE_CORNERS FIVE_SIDES "f 8 7 6 5\n"), AS_IS,
                     FINDS(.flipped_edges = 4, .parts = 1, .volume = NAN));
    assert_soundness(text(CUBE "v -1 -1 0\nf 1 5 9\n"), AS_IS,
                     FINDS(.open_edges = 2, .nonmanifold_edges = 1, .parts = 1, .volume = NAN));
    assert_soundness(text(CUBE "v 0 0 0\nf 1 9 2\n"), AS_IS,
                     FINDS(.degenerate_faces = 1, .parts = 1, .watertight = true, .volume = 8));
    assert_soundness(text("v 0 0 0\nv 1 0 0\nv 2 0 0\nf 1 2 3\n"), AS_IS,
                     FINDS(.open_edges = 3, .degenerate_faces = 1, .parts = 1, .volume = NAN));
    assert_soundness(text(TRIANGLE), AS_IS, FINDS(.volume = NAN));
}

static void edges_join_parts_and_vertices_do_not(void **state) {
    (void)state;
    assert_soundness(
        text(CUBE "v 2 2 2\nv 3 2 2\nv 3 3 2\nv 2 3 2\nv 2 2 3\nv 3 2 3\nv 3 3 3\nv 2 3 3\n" SIDES),
        AS_IS, FINDS(.parts = 2, .watertight = true, .volume = 9));
    assert_soundness(
        text(CUBE "v 2 2 0\nv 3 2 0\nv 3 3 0\nv 2 3 0\nv 2 2 2\nv 3 2 2\nv 3 3 2\nv 2 3 2\n" SIDES),
        AS_IS, FINDS(.nonmanifold_edges = 1, .parts = 1, .volume = 10));
}

/* Three separate sheets of squares, in which no two faces share a vertex by number. */
static void large_meshes_give_the_same_counts_on_any_number_of_threads(void **state) {
    (void)state;
    enum { SIDE = 80 };
    struct bytes out = {0};
    for (int i = 0; i < 3 * SIDE * SIDE; i++) {
        int x = i / 3 % SIDE, y = i / 3 / SIDE;
        for (int corner = 0; corner < 4; corner++) {
            put_char(&out, 'v');
            put_values(&out, (double[]){x + (corner == 1 || corner == 2), y + (corner > 1), i % 3},
                       3);
            put_char(&out, '\n');
        }
        put_text(&out, "f -4 -3 -2 -1\n");
    }
    struct file sheets = keep(out);
    for (unsigned threads = 1; threads <= 8; threads *= 8)
        assert_soundness(sheets, WITH(.threads = threads),
                         FINDS(.open_edges = (size_t)3 * 4 * SIDE, .parts = 3, .volume = NAN));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cube_is_watertight_in_any_form_and_place),
        cmocka_unit_test(each_defect_is_counted),
        cmocka_unit_test(edges_join_parts_and_vertices_do_not),
        cmocka_unit_test(large_meshes_give_the_same_counts_on_any_number_of_threads),
    };
    return cmocka_run_group_tests(tests, NULL, checks_finish);
}
