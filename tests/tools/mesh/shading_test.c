/* Hard edges, and the vertices that they need. */
#include "checks.h"
#include "ply_text.h"

#define CORNER TRIANGLE "v 0 0 1\n"
#define SPLIT_CORNER                                                                               \
    START POINTS(6) NORMALS FACES(2) END "0 0 0 0 0 -1\n0 0 0 0 -1 0\n1 0 0 0 0 -1\n1 0 0 0 -1 "   \
                                         "0\n0 1 0 0 0 -1\n0 0 1 0 -1 0\n3 0 4 2\n3 1 3 5\n"
#define BY_GROUP .edits.normals = true, .edits.smoothing_groups = true
#define CREASE(degrees)                                                                            \
    .edits.normals = true, .edits.crease = true, .edits.crease_degrees = (degrees)

static size_t vertices_in_ply(const char *obj, struct request request) {
    request.target.format = FORMAT_PLY;
    size_t vertices = succeed(written(text(obj), request), AS_IS)->figures.vertices;
    assert_int_equal(succeed(text(obj), request)->figures.vertices, vertices);
    return vertices;
}

static void a_split_gives_each_vertex_one_normal(void **state) {
    (void)state;
    struct file file = text(CORNER "vn 0 0 -1\nvn 0 -1 0\nf 1//1 3//1 2//1\nf 1//2 2//2 4//2\n");
    assert_output(file, WITH(.edits.split = true, TO_ASCII_PLY), SPLIT_CORNER);
    assert_int_equal(succeed(file, WITH(.edits.split = true))->figures.vertices, 6);
    assert_refused(file, WITH(.edits.split = true, .write = true), 0, "not for OBJ");
    assert_int_equal(vertices_in_ply(CORNER
                                     "vn 0 0 1\nvn -0 0 1\nf 1//1 3//1 2//1\nf 1//2 2//2 4//2\n",
                                     WITH(.edits.split = true)),
                     4);
}

static void smoothing_groups_keep_hard_edges_if_asked(void **state) {
    (void)state;
    const char *flat = CORNER "s off\nf 1 3 2\nf 1 2 4\n";
    assert_output(text(flat), WITH(BY_GROUP, TO_ASCII_PLY), SPLIT_CORNER);
    assert_output(
        text(flat), WITH(BY_GROUP),
        "v 0 0 0\nvn 0 0 -1\nvn 0 -1 0\nv 1 0 0\nvn 0 0 -1\nvn 0 -1 0\nv 0 1 0\nvn 0 0 -1\n"
        "v 0 0 1\nvn 0 -1 0\ns off\nf 1//1 3//5 2//3\nf 1//2 2//4 4//6\n");
    assert_int_equal(vertices_in_ply(CORNER "s 1\nf 1 3 2\ns 2\nf 1 2 4\n", WITH(BY_GROUP)), 6);
    assert_int_equal(vertices_in_ply(CORNER "s 2\nf 1 3 2\ns 2\nf 1 2 4\n", WITH(BY_GROUP)), 4);
    assert_int_equal(vertices_in_ply(CORNER "f 1 3 2\nf 1 2 4\n", WITH(BY_GROUP)), 4);

    struct request smooth = {.edits.normals = true, .write = true};
    assert_int_equal(vertices_in_ply(flat, smooth), 4);
    assert_contains(succeed(text(flat), smooth)->overridden.text, "smoothing groups");
    assert_string_equal(succeed(text(CORNER "s 1\nf 1 3 2\nf 1 2 4\n"), smooth)->overridden.text,
                        "");
}

static void a_crease_is_an_edge_that_bends_by_more_than_the_angle(void **state) {
    (void)state;
    const char *corner = CORNER "f 1 3 2\nf 1 2 4\n";
    assert_output(text(corner), WITH(CREASE(89), TO_ASCII_PLY), SPLIT_CORNER);
    assert_output(text(START POINTS(4) FACES(2) END CORNERS "0 0 1\n3 0 2 1\n3 0 1 3\n"),
                  WITH(CREASE(89), TO_ASCII), SPLIT_CORNER);
    assert_int_equal(vertices_in_ply(corner, WITH(CREASE(90))), 4);
    assert_int_equal(vertices_in_ply(CORNER "s 1\nf 1 3 2\ns 2\nf 1 2 4\n",
                                     WITH(CREASE(180), .edits.smoothing_groups = true)),
                     6);
    struct file stl = written(text(corner), WITH(.target.format = FORMAT_STL));
    assert_contains(written(stl, WITH(CREASE(30), .edits.weld = true, TO_OBJ)).data,
                    "vn 0 0 -1\nvn 0 -1 0\nvn 0 0 -1\nvn 0 0 -1\nvn 0 -1 0\nvn 0 -1 0\n"
                    "f 1//1 2//3 3//4\nf 1//2 3//5 4//6\n");
}

static void a_split_widens_indices_and_renumbers_edges(void **state) {
    (void)state;
    struct bytes file = {0};
    put_text(&file,
             START POINTS(4) "element face 100\nproperty list uchar uchar vertex_indices\n"
                             "property list uchar float texcoord\nelement edge 1\nproperty uchar "
                             "vertex1\nproperty uchar vertex2\n" END CORNERS "0 0 1\n");
    for (int i = 0; i < 100; i++) {
        put_text(&file, "3 0 1 2 6");
        for (int part = 0; part < 6; part++)
            put_text(&file, " "), put_integer(&file, i);
        put_char(&file, '\n');
    }
    put_text(&file, "1 3\n");
    struct file split = written(keep(file), WITH(.edits.split = true, TO_ASCII));
    assert_figures(split, 301, 100, 100, 50);
    assert_contains(split.data, "3 99 199 299\n100 300\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_split_gives_each_vertex_one_normal),
        cmocka_unit_test(smoothing_groups_keep_hard_edges_if_asked),
        cmocka_unit_test(a_crease_is_an_edge_that_bends_by_more_than_the_angle),
        cmocka_unit_test(a_split_widens_indices_and_renumbers_edges),
    };
    return cmocka_run_group_tests(tests, NULL, checks_finish);
}
