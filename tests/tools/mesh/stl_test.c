/* Reading and writing STL. */
#include "checks.h"

#define FACET(normal, a, b, c)                                                                     \
    "  facet normal " normal "\n    outer loop\n      vertex " a "\n      vertex " b               \
    "\n      vertex " c "\n    endloop\n  endfacet\n"
#define UNIT_FACET FACET("0 0 1", "0 0 0", "1 0 0", "0 1 0")

static const char two_solids[] = "solid left part\n" UNIT_FACET "endsolid left part\n"
                                 "solid\nendsolid\n"
                                 "solid right\n" UNIT_FACET UNIT_FACET "endsolid right\n";

/* Two facets, with a header that starts like ASCII and a word in the second facet. */
static struct bytes binary_sample(void) {
    struct file plain =
        written(text("solid\n" UNIT_FACET UNIT_FACET "endsolid\n"), WITH(.write = true));
    struct bytes bytes = {0};
    assert_int_equal(plain.size, 184);
    put_bytes(&bytes, "solid COLOR=\x01\x02\x03\x04", 16);
    put_span(&bytes, plain.data + 16, plain.data + 182);
    put_bytes(&bytes, "\x1f\x00", 2);
    return bytes;
}

static void solids_and_their_names_survive(void **state) {
    (void)state;
    assert_output(text(two_solids), WITH(TO_ASCII), two_solids);
    assert_string_equal(succeed(text(two_solids), WITH(.write = true))->losses.text,
                        "the division into solids, solid names");
}

static void a_name_passes_through_a_binary_header(void **state) {
    (void)state;
    const char *named = "solid bracket 7\n" UNIT_FACET "endsolid bracket 7\n";
    assert_output(written(text(named), AS_IS), WITH(TO_ASCII), named);
    struct file misleading = written(text("solid solid block\nendsolid\n"), AS_IS);
    assert_memory_not_equal(misleading.data, "solid", 5);
}

static void binary_survives_bit_for_bit(void **state) {
    (void)state;
    struct file sample = keep(binary_sample());
    assert_same_file(written(sample, AS_IS), sample);
    assert_string_equal(succeed(sample, WITH(TO_ASCII, .write = true))->losses.text,
                        "facet attributes, part of the header");
}

static void a_mirror_keeps_facets_outward(void **state) {
    (void)state;
    assert_output(text("solid\n" UNIT_FACET "endsolid\n"),
                  WITH(TO_ASCII, .edits.scale = XYZ(1, 1, -1)),
                  "solid\n" FACET("0 0 -1", "0 0 0", "0 1 0", "1 0 0") "endsolid\n");
}

static void normals_are_kept_unless_asked_for(void **state) {
    (void)state;
    const char *wrong = "solid\n" FACET("0 0 0", "0 0 0", "1 0 0", "0 1 0") "endsolid\n";
    assert_output(text(wrong), WITH(TO_ASCII), wrong);
    assert_output(text(wrong), WITH(TO_ASCII, .edits.normals = true),
                  "solid\n" UNIT_FACET "endsolid\n");
}

static void loose_spellings_are_read(void **state) {
    (void)state;
    assert_figures(text("\n SOLID\nFacet\nOUTER LOOP vertex 0 0 0 vertex +1.0E+000 0 0\n"
                        "vertex 0 1 0 end loop end facet\nend solid"),
                   3, 1, 1, 0.5);
    assert_figures(
        text("solid\n" FACET("-1.#IND00e+000 nan 0", "0 0 0", "0 0 0", "0 0 0") "endsolid"), 3, 1,
        1, 0);
}

static void bad_text_is_refused(void **state) {
    (void)state;
    assert_refused(text("solid\n" UNIT_FACET), AS_IS, 8, "ends before 'endsolid'");
    assert_refused(text("solid\r\nfacet normal 0 0 1\r\n"), AS_IS, 2, "ends before 'endsolid'");
    assert_refused(text("solid\n" UNIT_FACET "fac"), AS_IS, 9, "cut off");
    assert_refused(text("solid\n" FACET("0 0 1", "0 0 0", "1,5 0 0", "0 1 0")), AS_IS, 5, "comma");
    assert_refused(text("solid\n" FACET("0 0 1", "0 0 0", "1 0 0", "0 inf 0")), AS_IS, 6,
                   "not a number");
    assert_refused(text("solid\n" FACET("0 0 1", "0 0 0", "1 0 0", "0 1 0\nvertex 1 1 1") "?"),
                   AS_IS, 7, "three vertices");
    assert_refused(text(UNIT_FACET), STRICT, 1, "expected 'solid'");
}

static void a_wrong_count_is_refused(void **state) {
    (void)state;
    struct bytes bytes = binary_sample();
    struct request named = {.named = FORMAT_STL};
    assert_refused((struct file){bytes.items, 183}, named, 0, "promises 2 facets");
    assert_refused((struct file){bytes.items, 183}, AS_IS, 0, "cut off");
    assert_refused((struct file){bytes.items, 60}, named, 0, "within its header");
    bytes.items[80] = 1;
    assert_refused((struct file){bytes.items, 184}, named, 0, "the file holds 2");
    memset(bytes.items + 80, 0xff, 4);
    assert_refused(keep(bytes), named, 0, "promises 4294967295 facets");
}

static void a_binary_coordinate_must_be_finite(void **state) {
    (void)state;
    struct bytes bytes = binary_sample();
    memset(bytes.items + 84 + 50 + 12, 0xff, 4);
    assert_refused(keep(bytes), AS_IS, 0, "facet 2 has a coordinate that is not a number");
}

static void what_floats_cannot_hold_is_not_lost_silently(void **state) {
    (void)state;
    struct file triangle = text(TRIANGLE "f 1 2 3\n");
    struct request far = {.edits.translate = XYZ(6e6 + 0.1, 0, 0), .target.format = FORMAT_STL};
    assert_non_null(strstr(succeed(triangle, far)->losses.text, "precision"));
    far.edits.translate.at[0] = 1e39;
    assert_refused(triangle, far, 0, "too large for the floats");
    assert_refused(text(TRIANGLE), WITH(.target.format = FORMAT_STL), 0, "no faces");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(solids_and_their_names_survive),
        cmocka_unit_test(a_name_passes_through_a_binary_header),
        cmocka_unit_test(binary_survives_bit_for_bit),
        cmocka_unit_test(a_mirror_keeps_facets_outward),
        cmocka_unit_test(normals_are_kept_unless_asked_for),
        cmocka_unit_test(loose_spellings_are_read),
        cmocka_unit_test(bad_text_is_refused),
        cmocka_unit_test(a_wrong_count_is_refused),
        cmocka_unit_test(a_binary_coordinate_must_be_finite),
        cmocka_unit_test(what_floats_cannot_hold_is_not_lost_silently),
    };
    return cmocka_run_group_tests(tests, NULL, checks_finish);
}
