/* Reading and writing PLY. */
#include "checks.h"
#include "ply_text.h"

#include <stdio.h>

static const char unusual[] =
    START "comment first\n"
          "element camera 1\n"
          "property list uint16 float64 matrix\n"
          "obj_info between\n" POINTS(3) "property int8 flag\n"
                                         "property ushort t\n" FACES(
                                             2) "property uint id\n"
                                                "element nothing 0\n" END "2 0.1 nan\n"
                                                "0 0 0 -128 65535\n1.5 0 0 127 0\n0 1 0 0 1\n"
                                                "3 0 1 2 4294967295\n2 0 1 7\n";

static void unknown_data_survives_every_encoding(void **state) {
    (void)state;
    assert_figures(text(unusual), 3, 1, 1, 0.75);
    struct file big = written(text(unusual), WITH(.target.byte_order = ENCODING_BIG_ENDIAN));
    assert_string_equal(succeed(big, AS_IS)->format_name, "ply-binary-be");
    assert_same_file(written(big, AS_IS), big);
    struct file little = written(big, WITH(.target.byte_order = ENCODING_LITTLE_ENDIAN));
    assert_same_file(written(text(unusual), AS_IS), little);
    assert_output(little, WITH(TO_ASCII), unusual);
}

static void binary_values_have_the_stated_byte_order(void **state) {
    (void)state;
    assert_same_file(written(text("v 1 2 -0.5\n"),
                             WITH(.target = {FORMAT_PLY, false, ENCODING_BIG_ENDIAN, false})),
                     BINARY("ply\nformat binary_big_endian 1.0\n" POINTS(1) FACES(0) END
                            "\x3f\x80\0\0\x40\0\0\0\xbf\0\0\0"));
}

static void a_conversion_names_what_it_drops(void **state) {
    (void)state;
    const struct outcome *outcome = succeed(text(unusual), WITH(.target.format = FORMAT_OBJ));
    assert_string_equal(outcome->output.items, "v 0 0 0\nv 1.5 0 0\nv 0 1 0\nf 1 2 3\nl 1 2\n");
    assert_string_equal(
        outcome->losses.text,
        "element camera, vertex properties flag t, face property id, comments, obj_info");
}

static void attributes_pass_to_obj_and_back(void **state) {
    (void)state;
    const char *ply = START POINTS(3) NORMALS
        "property float s\nproperty float t\n"
        "property uchar red\nproperty uchar green\nproperty uchar blue\n" FACES(1) END
        "0 0 0 0 0 1 0.1 0 255 0 51\n1 0 0 0 0.6 0.8 1 0 1 2 3\n0 1 0 0 0 1 0 1 0 0 0\n3 0 1 2\n";
    const struct outcome *obj = succeed(text(ply), WITH(.target.format = FORMAT_OBJ));
    assert_string_equal(obj->losses.text, "");
    assert_non_null(strstr(obj->output.items, "v 0 0 0 1 0 0.2\n"));
    assert_output(text(obj->output.items), WITH(.target.format = FORMAT_PLY, TO_ASCII), ply);
}

static void seams_become_lists_on_faces(void **state) {
    (void)state;
    const char *obj = TRIANGLE "vt 0 0\nvt 1 1\nvn 0 0 1\nvn 0 0 -1\n"
                               "f 1/1/1 2/1/1 3/2/1\nf 1/2/2 3/2/2 2/1/2\n";
    const struct outcome *ply = succeed(text(obj), WITH(.target.format = FORMAT_PLY, TO_ASCII));
    assert_string_equal(ply->output.items,
                        START POINTS(3) FACES(2) "property list uchar float texcoord\n" END CORNERS
                                                 "3 0 1 2 6 0 0 0 0 1 1\n3 0 2 1 6 1 1 1 1 0 0\n");
    assert_string_equal(ply->losses.text, "normals that are not one to a vertex");
    assert_output(text(ply->output.items), WITH(.target.format = FORMAT_OBJ),
                  TRIANGLE
                  "vt 0 0\nvt 0 0\nvt 1 1\nvt 1 1\nvt 1 1\nvt 0 0\nf 1/1 2/2 3/3\nf 1/4 3/5 2/6\n");
}

static void values_follow_their_faces_and_corners(void **state) {
    (void)state;
#define HEADER(count)                                                                              \
    START POINTS(4) FACES(count) "property list uchar float texcoord\n" NORMALS END
    assert_output(text(HEADER(1) "0 0 0\n1 0 0\n1 1 0\n0 1 0\n4 0 1 2 3 8 0 1 2 3 4 5 6 7 0 0 1\n"),
                  WITH(TO_ASCII, .edits.scale = XYZ(1, 1, -1), .edits.triangulate = true),
                  HEADER(2) "0 0 0\n1 0 0\n1 1 0\n0 1 0\n"
                            "3 0 3 2 6 0 1 6 7 4 5 0 0 -1\n3 0 2 1 6 0 1 4 5 2 3 0 0 -1\n");
}

static void a_weld_renumbers_edges_and_says_what_it_drops(void **state) {
    (void)state;
#define EDGES "property uchar id\nelement edge 1\nproperty int vertex1\nproperty int vertex2\n" END
    const struct outcome *outcome =
        succeed(text(START POINTS(3) EDGES "0 0 0 7\n0 0 0 8\n1 0 0 9\n1 2\n"),
                WITH(TO_ASCII, .write = true, .edits.weld = true));
    assert_string_equal(outcome->output.items, START POINTS(2) EDGES "0 0 0 7\n1 0 0 9\n0 1\n");
    assert_non_null(strstr(outcome->losses.text, "merged"));
}

static void normals_are_added_but_a_cloud_keeps_its_own(void **state) {
    (void)state;
    assert_output(text(START FACES(1) POINTS(3) END "3 0 1 2\n" CORNERS),
                  WITH(TO_ASCII, .edits.normals = true),
                  START POINTS(3) NORMALS FACES(1) END
                  "0 0 0 0 0 1\n1 0 0 0 0 1\n0 1 0 0 0 1\n3 0 1 2\n");
    const char *cloud = START POINTS(1) NORMALS END "1 2 3 0 1 0\n";
    assert_output(text(cloud), WITH(TO_ASCII, .edits.normals = true), cloud);
}

static void a_type_widens_only_when_it_would_spoil_coordinates(void **state) {
    (void)state;
    struct file floats = text(START POINTS(3) END CORNERS);
    assert_non_null(strstr(written(floats, WITH(.edits.scale = XYZ(0.1, 1, 1))).data, "float x"));
    struct file far = written(floats, WITH(.edits.translate = XYZ(6e6 + 0.1, 0, 0)));
    assert_close(succeed(far, AS_IS)->figures.bounds.min.at[0], 6e6 + 0.1, 0);
#define TYPED(x)                                                                                   \
    START "element vertex 1\nproperty " x " x\nproperty short y\nproperty short z\n" END
    assert_output(text(TYPED("short") "1 2 4\n"), WITH(TO_ASCII, .edits.scale = XYZ(0.5, 0.5, 0.5)),
                  TYPED("double") "0.5 1 2\n");
}

static void strips_are_read_as_triangles(void **state) {
    (void)state;
    assert_output(text(START POINTS(
                      4) "element tristrips 1\nproperty list int int vertex_indices\n" END CORNERS
                         "1 1 0\n9 0 1 2 3 3 -1 2 1 0\n"),
                  WITH(.target.format = FORMAT_OBJ),
                  TRIANGLE "v 1 1 0\nf 1 2 3\nf 3 2 4\nf 3 2 1\n");
}

static void bad_headers_are_refused(void **state) {
    (void)state;
    assert_refused(text(START POINTS(3)), AS_IS, 6, "before 'end_header'");
    assert_refused(text("ply\nformat text 1.0\n"), AS_IS, 2, "the format is not");
    assert_refused(text("ply\n" POINTS(0) END), AS_IS, 6, "no format line");
    assert_refused(text(START POINTS(-1) END), AS_IS, 3, "element NAME COUNT");
    assert_refused(text(START POINTS(99999999999999999999) END), AS_IS, 3, "the limit is");
    assert_refused(text(START POINTS(2000000000) END CORNERS), AS_IS, 3,
                   "more than the file could");
    assert_refused(text(START POINTS(0) "element void 2000000000\n" END), STRICT, 7,
                   "no properties");
    assert_refused(text(START POINTS(0) "property int128 id\n" END), AS_IS, 7, "not a PLY type");
    assert_refused(text(START POINTS(0) "proprety int id\n" END), AS_IS, 7, "does not belong");
    assert_refused(text(START "element vertex 0\nproperty float x\n" END), AS_IS, 3, "x, y or z");
    assert_refused(text(START FACES(0) END), AS_IS, 0, "no element 'vertex'");
}

static void bad_rows_are_refused(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"3 0 1 3\n", "index 3 is out of range"},
        {"3 0 1 -1\n", "index -1 is out of range"},
        {"3 0 1\n", "too few numbers"},
        {"3 0 1 2 0\n", "more numbers"},
        {"3 0 1 1.5\n", "1.5 does not fit"},
        {"300 0 1 2\n", "300 does not fit"},
        {"3 0 1 2,0\n", "comma"},
        {"   \n", "after 0 of 1 rows of 'face'"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char file[300];
        snprintf(file, sizeof file, START POINTS(3) FACES(1) END CORNERS "%s", cases[i][0]);
        assert_refused(text(file), STRICT, 13, cases[i][1]);
    }
    assert_refused(text(START POINTS(2) END "0 0 0\n\n0 nan 0\n"), STRICT, 10, "not a number");
    assert_refused(text(START POINTS(2) END CORNERS), AS_IS, 10, "more rows");
}

static void binary_cut_off_anywhere_is_refused(void **state) {
    (void)state;
    struct file whole = written(text(unusual), AS_IS);
    for (size_t size = 1; size < whole.size; size++)
        assert_int_equal(process(whole.data, size, AS_IS).status, MESH_REFUSED);
#define LITTLE                                                                                     \
    "ply\nformat binary_little_endian 1.0\n" POINTS(1) FACES(1) END "\0\0\0\0\0\0\0\0\0\0\0\0"
    assert_refused(BINARY(LITTLE "\1\1\0\0\0"), AS_IS, 0,
                   "row 1 of 'face': index 1 is out of range");
    assert_refused(BINARY(LITTLE "\0more"), AS_IS, 0, "4 bytes more");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(unknown_data_survives_every_encoding),
        cmocka_unit_test(binary_values_have_the_stated_byte_order),
        cmocka_unit_test(a_conversion_names_what_it_drops),
        cmocka_unit_test(attributes_pass_to_obj_and_back),
        cmocka_unit_test(seams_become_lists_on_faces),
        cmocka_unit_test(values_follow_their_faces_and_corners),
        cmocka_unit_test(a_weld_renumbers_edges_and_says_what_it_drops),
        cmocka_unit_test(normals_are_added_but_a_cloud_keeps_its_own),
        cmocka_unit_test(a_type_widens_only_when_it_would_spoil_coordinates),
        cmocka_unit_test(strips_are_read_as_triangles),
        cmocka_unit_test(bad_headers_are_refused),
        cmocka_unit_test(bad_rows_are_refused),
        cmocka_unit_test(binary_cut_off_anywhere_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, checks_finish);
}
