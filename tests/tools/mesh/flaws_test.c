/* Files that depart from their format, but leave their geometry in no doubt. */
#include "checks.h"
#include "ply_text.h"

#define LOOP "vertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\n"
#define FACET "facet normal 0 0 1\nouter loop\n" LOOP "endloop\nendfacet\n"

/* It is one triangle, --strict refuses it, and what is written from it has no flaw. */
static void assert_tolerated(const char *content, const char *note) {
    struct file file = text(content);
    assert_figures(file, 3, 1, 1, 0.5);
    assert_contains(succeed(file, AS_IS)->ignored.text, note);
    assert_int_equal(attempt(file, STRICT)->status, MESH_REFUSED);
    for (enum format format = FORMAT_OBJ; format <= FORMAT_PLY; format++)
        for (int edit = 0; edit < 2; edit++) {
            struct file output =
                written(file, WITH(.target.format = format, .edits.normals = edit));
            assert_close(succeed(output, STRICT)->figures.area, 0.5, 0);
        }
}

static void obj_is_read_despite_bad_attribute_indices_and_short_faces(void **state) {
    (void)state;
    assert_tolerated(TRIANGLE "f 1//1 2//2 3//3\n", "normals that do not exist");
    assert_tolerated(TRIANGLE "vt 0 0\nvt 1 0\nvt 0 1\nf 1/1/0 2/2/0 3/3/0\n", "normals");
    assert_tolerated(TRIANGLE "f 1/-1 2/-1 3/-1\nl 1/4 2/4\n", "texture coordinates");
    assert_tolerated(TRIANGLE "vt 0 0\nf 1/4294967297 2/1 3/1\n", "texture coordinates");
    assert_tolerated(TRIANGLE "f 1 2\nf -1\nf\nf 1 2 -1\n", "fewer than three corners");
}

static void only_the_faces_with_a_bad_index_lose_theirs(void **state) {
    (void)state;
    struct file file =
        text(TRIANGLE "vt 0 0\nvn 0 0 1\nf  1/1/1 2/1/1 3/1/1\nf 1 2\nf 1/1/1 3/1/2 2/1/1\n");
    assert_output(file, AS_IS, TRIANGLE "vt 0 0\nvn 0 0 1\nf  1/1/1 2/1/1 3/1/1\nf 1/1 3/1 2/1\n");
}

static void ascii_stl_is_read_despite_odd_keywords(void **state) {
    (void)state;
    assert_tolerated("solid a\nsolid a\n" FACET "endsolid a\nendsolid a\n", "STL keywords");
    assert_tolerated(FACET "endsolid\n", "STL keywords");
    assert_tolerated("solid\nfacet normal 0 0 1\n" LOOP "endsolid\n", "STL keywords");
    assert_tolerated("solid\ncolor 1 0 0\n" FACET "endsolid\n# the end\n", "unknown keyword");
    assert_tolerated("solid\xc2\xa0 a\n" FACET "end solid a\n", "space after 'solid'");
    assert_contains(written(text("solid a\nsolid a\n" FACET "endsolid\n"), WITH(TO_ASCII)).data,
                    "solid a\n  facet");
    assert_refused(text("solidpart\n" FACET "endsolid\n"), AS_IS, 2, "belongs to STL");
}

static void a_facet_count_of_zero_gives_way_to_the_size(void **state) {
    (void)state;
    struct file whole = written(text("solid\n" FACET FACET "endsolid\n"), AS_IS);
    struct bytes bytes = {0};
    put_bytes(&bytes, whole.data, STL_HEADER_SIZE);
    put_char(&bytes, 0);
    put_span(&bytes, whole.data + STL_HEADER_SIZE + 1, whole.data + whole.size);
    struct file file = keep(bytes);
    assert_figures(file, 6, 2, 2, 1);
    assert_same_file(written(file, AS_IS), whole);
    assert_refused(file, STRICT, 0, "counts 0 facets");
    assert_refused((struct file){file.data, file.size - 1}, WITH(.named = FORMAT_STL), 0,
                   "cut off");
}

static void ply_is_read_despite_a_header_that_does_not_match(void **state) {
    (void)state;
    assert_tolerated(START POINTS(3) FACES(1) END CORNERS "3 0 1 2 7\n", "does not declare");
    assert_tolerated(START POINTS(3) "property list uchar int faces\n" FACES(1) END CORNERS
                     "3 0 1 2\n",
                     "rows lack");
    assert_tolerated(START POINTS(3) "units mm\n" FACES(1) END CORNERS "# faces\n3 0 1 2\n",
                     "unknown keyword");
    assert_tolerated(START POINTS(3) "element void 9\n" FACES(1) END CORNERS "3 0 1 2\n",
                     "without properties");
    assert_tolerated(START POINTS(3) "element face 1\nproperty list uchar int corners\n" END CORNERS
                                     "3 0 1 2\n",
                     "unusual name");
    assert_tolerated(START POINTS(3) "property float cloud index \n" FACES(1) END
                     "0 0 0 1\n1 0 0 1\n0 1 0 1\n3 0 1 2\n",
                     "spaces");
    const char *narrow = START POINTS(3) "property uchar id\n" FACES(1) END
        "0 0 0 1\n1 0 0 300\n0 1 0 0.5\n3 0 1 2\n";
    assert_tolerated(narrow, "too narrow");
    assert_contains(written(text(narrow), WITH(TO_ASCII)).data, "0 0 0 1\n1 0 0 300\n0 1 0 0.5\n");
}

static void integers_of_64_bits_keep_every_digit(void **state) {
    (void)state;
    const char *file =
        START POINTS(1) "property int64 time\nproperty list uchar uint64 ids\n" END
                        "0 0 0 -9223372036854775807 2 18446744073709551615 1700000000123456789\n";
    struct file binary = written(text(file), WITH(.target.byte_order = ENCODING_BIG_ENDIAN));
    assert_output(binary, WITH(TO_ASCII), file);
}

static void points_that_are_not_finite_stay_out_of_the_figures(void **state) {
    (void)state;
    struct file ply = text(START POINTS(4) END "0 0 0\nnan nan nan\n1 1 1\n5 inf 5\n");
    struct file obj = text("v 0 0 0\nv nan nan nan\nv 1 1 1\nv 5 1.#INF 5\n");
    for (int i = 0; i < 4; i++) {
        const struct figures *figures = &succeed(i % 2 ? obj : ply, WITH(.write = i / 2))->figures;
        assert_int_equal(figures->vertices, 2);
        assert_true(vec3_is_zero(figures->bounds.min));
        assert_true(vec3_equal(figures->bounds.max, vec3_of(1, 1, 1)));
    }
    assert_output(ply, WITH(TO_OBJ), "v 0 0 0\nv 1 1 1\n");
    assert_output(ply, WITH(TO_ASCII, .edits.center = true, .edits.weld = true),
                  START POINTS(4) END "-0.5 -0.5 -0.5\nnan nan nan\n0.5 0.5 0.5\nnan nan nan\n");
    assert_output(text("v nan 0 0\n" TRIANGLE "f 2 3 4\n"), WITH(TO_ASCII_PLY),
                  START POINTS(3) FACES(1) END CORNERS "3 0 1 2\n");
}

static void a_cut_or_a_bad_vertex_is_still_refused(void **state) {
    (void)state;
    assert_refused(text(TRIANGLE "f 1 2"), AS_IS, 4, "cut off");
    assert_refused(text(TRIANGLE "f 1 9\n"), AS_IS, 4, "out of range");
    assert_refused(text(TRIANGLE "f 1//7 2//7 3//7\nf 0 1 2\n"), AS_IS, 5, "count from 1");
    assert_refused(text(TRIANGLE "v nan 0 0\nf 1 2 4\n"), AS_IS, 0, "vertex 4 is not a number");
    assert_refused(text("solid\nsolid\n" FACET), AS_IS, 9, "cut off");
    assert_refused(text("solid\n" FACET "endsolid\nsol"), AS_IS, 10, "cut off");
    assert_refused(text("solid\nfacit vertex 0 0 0\nendsolid\n"), AS_IS, 2, "not an STL keyword");
    assert_refused(text(START POINTS(4) FACES(1) END CORNERS "3 0 1 2\n"), AS_IS, 13, "cut off");
    assert_refused(text(START POINTS(3) FACES(1) END CORNERS "3 0 1 1.5\n"), AS_IS, 13, "1.5");
    assert_refused(text(START POINTS(0) "elemnt face 0\n" END), AS_IS, 7, "does not belong");
    assert_refused(text(START POINTS(0) "property\xc2\xa0"
                                        "float w\n" END),
                   AS_IS, 7, "plain space");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(obj_is_read_despite_bad_attribute_indices_and_short_faces),
        cmocka_unit_test(only_the_faces_with_a_bad_index_lose_theirs),
        cmocka_unit_test(ascii_stl_is_read_despite_odd_keywords),
        cmocka_unit_test(a_facet_count_of_zero_gives_way_to_the_size),
        cmocka_unit_test(ply_is_read_despite_a_header_that_does_not_match),
        cmocka_unit_test(integers_of_64_bits_keep_every_digit),
        cmocka_unit_test(points_that_are_not_finite_stay_out_of_the_figures),
        cmocka_unit_test(a_cut_or_a_bad_vertex_is_still_refused),
    };
    return cmocka_run_group_tests(tests, NULL, checks_finish);
}
