/* The contents of GLB files. tools/dev/checks/gltf has Khronos's validator check their form. */
#include "checks.h"
#include "common/portable.h"
#include "ply_text.h"

#define TO_GLB .target.format = FORMAT_GLB

struct glb {
    const char *json, *binary, *losses;
};

static uint32_t word_at(const char *at) {
    uint32_t word;
    memcpy(&word, at, sizeof word);
    return little_endian_32(word);
}

static struct glb glb_of(const char *input, struct request request) {
    request.target.format = FORMAT_GLB;
    const struct outcome *outcome = succeed(text(input), request);
    const char *data = outcome->output.items;
    assert_memory_equal(data, "glTF\2\0\0\0", 8);
    assert_int_equal(word_at(data + 8), outcome->output.count);
    struct bytes json = {0};
    put_bytes(&json, data + 20, word_at(data + 12));
    return (struct glb){keep(json).data, data + 28 + word_at(data + 12), outcome->losses.text};
}

static void assert_floats(const char *at, const float *expected, size_t count) {
    for (size_t i = 0; i < count; i++) {
        uint32_t bits = word_at(at + 4 * i);
        float value;
        memcpy(&value, &bits, sizeof value);
        assert_close(value, expected[i], 1e-6);
    }
}

static void vertices_are_shared_unless_their_values_differ(void **state) {
    (void)state;
    struct glb glb = glb_of(TRIANGLE "v 1 1 0\nf 1 2 4 3\n", AS_IS);
    assert_contains(
        glb.json,
        "\"count\":4,\"componentType\":5126,\"type\":\"VEC3\",\"min\":[0,0,0],\"max\":[1,1,0]");
    assert_memory_equal(glb.binary + 48, "\0\0\1\0\2\0\0\0\2\0\3\0", 12);
    glb = glb_of(TRIANGLE "vt 0 0.25\nvt 1 1\nvn 0 0 2\nf 1/1/1 2/1/1 3/1/1\nf 1/2/1 3/1/1 2/1/1\n",
                 AS_IS);
    assert_floats(glb.binary, (float[]){0, 0, 0, 0, 0, 1, 0, 0.75F}, 8);
    assert_floats(glb.binary + 96, (float[]){0, 0, 0, 0, 0, 1, 1, 0}, 8);
    assert_memory_equal(glb.binary + 128, "\0\0\1\0\2\0\3\0\2\0\1\0", 12);
}

static void a_missing_or_bad_normal_becomes_that_of_the_face(void **state) {
    (void)state;
    struct glb glb = glb_of(TRIANGLE "vn nan 0 0\nvn 1 0 0\nf 1//1 3//2 2\n", AS_IS);
    assert_floats(glb.binary, (float[]){0, 0, 0, 0, 0, -1, 0, 1, 0, 1, 0, 0, 1, 0, 0, 0, 0, -1},
                  18);
}

static void new_normals_stay_with_their_corners_when_polygons_are_cut(void **state) {
    (void)state;
    struct glb glb = glb_of(TRIANGLE "v 1 1 0\nv 0 0 1\nf 1 3 4 2\nf 1 2 5\n",
                            WITH(.edits.normals = true, .edits.crease = true));
    assert_contains(glb.json, "\"count\":7,");
    for (size_t i = 0; i < 7; i++)
        assert_floats(glb.binary + 24 * i + 12, i < 4 ? (float[]){0, 0, -1} : (float[]){0, -1, 0},
                      3);
}

static void each_material_has_one_primitive(void **state) {
    (void)state;
    struct glb glb =
        glb_of(TRIANGLE "usemtl b\"\nf 1 2 3\nusemtl a\nf 1 3 2\nusemtl b\"\nf 2 3 1\n", AS_IS);
    assert_contains(
        glb.json,
        "\"primitives\":[{\"attributes\":{\"POSITION\":0},\"indices\":1,\"material\":0,\"mode\":4},"
        "{\"attributes\":{\"POSITION\":2},\"indices\":3,\"material\":1,\"mode\":4}]");
    assert_contains(glb.json, "{\"name\":\"b\\\"\",");
    assert_memory_equal(glb.binary + 72, "\0\0\1\0\2\0\0\0\1\0\2\0\1\0\2\0\0\0", 18);
}

static void a_point_cloud_keeps_its_colours_as_linear_values(void **state) {
    (void)state;
    struct glb glb = glb_of(
        START POINTS(3) RGB("uchar") END "1 2 3 255 128 0\n0 0 0 0 0 0\nnan 0 0 0 0 0\n", AS_IS);
    assert_contains(glb.json, "{\"POSITION\":0,\"COLOR_0\":1},\"material\":0,\"mode\":0}");
    assert_contains(glb.json, "\"count\":2,");
    assert_floats(glb.binary, (float[]){1, 2, 3}, 3);
    assert_int_equal(word_at(glb.binary + 12), 0xffffU | 14146U << 16); /* 0.21586 */
    assert_int_equal(word_at(glb.binary + 16), 0xffff0000U);
}

static void a_far_off_model_has_its_centre_in_the_node(void **state) {
    (void)state;
    struct glb glb = glb_of("v 6000000.1 0 0\nv 6000001.9 0 0\nv 6000000.1 2 0\nf 1 2 3\n", AS_IS);
    assert_contains(glb.json, "\"translation\":[6000001,1,0]");
    assert_floats(glb.binary, (float[]){-0.9F, -1, 0, 0.9F, -1, 0}, 6);
    assert_string_equal(glb.losses, "");
    assert_contains(glb_of("v 6000000.1 0 0\nv 6000000.1001 0 0\n", AS_IS).losses, "precision");
    assert_null(strstr(glb_of(TRIANGLE, AS_IS).json, "translation"));
    assert_refused(text("v 1e39 0 0\n"), WITH(TO_GLB), 0, "too large");
}

static void indices_widen_past_65535_vertices(void **state) {
    (void)state;
    struct bytes out = {0};
    for (int i = 0; i < 65535 / 3; i++)
        put_text(&out, TRIANGLE "f -3 -2 -1\n");
    put_text(&out, "v 1 1 0\nf 1 2 -1\n");
    struct file file = keep(out);
    assert_contains(glb_of(file.data, AS_IS).json, "\"count\":65538,\"componentType\":5125");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(vertices_are_shared_unless_their_values_differ),
        cmocka_unit_test(a_missing_or_bad_normal_becomes_that_of_the_face),
        cmocka_unit_test(new_normals_stay_with_their_corners_when_polygons_are_cut),
        cmocka_unit_test(each_material_has_one_primitive),
        cmocka_unit_test(a_point_cloud_keeps_its_colours_as_linear_values),
        cmocka_unit_test(a_far_off_model_has_its_centre_in_the_node),
        cmocka_unit_test(indices_widen_past_65535_vertices),
    };
    return cmocka_run_group_tests(tests, NULL, checks_finish);
}
