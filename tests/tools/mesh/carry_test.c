/* Values that must follow an operation or a conversion, or else be named. */
#include "checks.h"
#include "ply_text.h"

#define SPLAT_PROPERTIES                                                                           \
    "property float scale_0\nproperty float scale_1\nproperty float scale_2\n"                     \
    "property float rot_0\nproperty float rot_1\nproperty float rot_2\nproperty float rot_3\n"
#define PAINT "#MRGB ffff0000ff00ff00ff0000ff\n"

static const char *body_of(struct file ply) {
    return strstr(ply.data, END) + strlen(END);
}

static void read_numbers(const char *at, double *numbers, size_t count) {
    for (size_t i = 0; i < count; i++)
        numbers[i] = strtod(at, (char **)&at);
}

static void splats_follow_a_scale_and_a_rotation(void **state) {
    (void)state;
    struct file splat = text(START POINTS(1) SPLAT_PROPERTIES END "1 0 0 0 -3 -3 1 0 0 0\n");
    struct request request = {.edits = {.scale = XYZ(10, 10, 10), .rotate = XYZ(0, 0, 90)},
                              TO_ASCII};
    assert_string_equal(body_of(written(splat, request)),
                        "0 10 0 2.3025851 -0.69741493 -0.69741493 0.70710677 0 0 0.70710677\n");
    /* A mirror in x acts on a Gaussian as half a turn about x. */
    assert_string_equal(body_of(written(splat, WITH(.edits.scale = XYZ(-1, 1, 1), TO_ASCII))),
                        "-1 0 0 0 -3 -3 0 1 0 0\n");
    /* A quarter turn about x and then one about z are a third of a turn about the diagonal. */
    struct file turned =
        text(START POINTS(1) SPLAT_PROPERTIES END "0 0 0 0 0 0 0.707106781 0.707106781 0 0\n");
    assert_string_equal(body_of(written(turned, WITH(.edits.rotate = XYZ(0, 0, 90), TO_ASCII))),
                        "0 0 0 0 0 0 0.5 0.5 0.5 0.5\n");
    assert_refused(splat, WITH(.edits.scale = XYZ(1, 2, 1), .write = true), 0, "uneven scale");
}

/* The view-dependent part of one channel, with the constants that splat viewers use. */
static double shade(const double *c, vec3 direction) {
    double x = direction.at[0], y = direction.at[1], z = direction.at[2];
    double xx = x * x, yy = y * y, zz = z * z;
    return 0.48860251 * (-y * c[0] + z * c[1] - x * c[2]) +
           1.09254843 * (x * y * c[3] - y * z * c[4] - x * z * c[6]) +
           0.31539157 * (2 * zz - xx - yy) * c[5] + 0.54627422 * (xx - yy) * c[7] -
           0.59004359 * (y * (3 * xx - yy) * c[8] + x * (xx - 3 * yy) * c[14]) +
           2.89061144 * x * y * z * c[9] -
           0.45704580 * (4 * zz - xx - yy) * (y * c[10] + x * c[12]) +
           0.37317633 * z * (2 * zz - 3 * xx - 3 * yy) * c[11] + 1.44530572 * z * (xx - yy) * c[13];
}

static struct file splat_with_harmonics(int count) {
    struct bytes out = {0};
    put_text(&out, START POINTS(1) SPLAT_PROPERTIES);
    for (int i = 0; i < count; i++) {
        put_text(&out, "property float f_rest_");
        put_integer(&out, i);
        put_char(&out, '\n');
    }
    put_text(&out, END "0.36 0.48 0.8 0 0 0 1 0 0 0");
    for (int i = 0; i < count; i++) {
        put_char(&out, ' ');
        put_double(&out, sin(i * i + 1));
    }
    return keep(out);
}

static void a_splat_has_the_same_colour_from_the_transformed_direction(void **state) {
    (void)state;
    struct file splat = splat_with_harmonics(45);
    double before[55], after[55];
    read_numbers(body_of(splat), before, 55);
    for (int mirror = -1; mirror <= 1; mirror += 2) {
        struct request request = {
            .edits = {.scale = XYZ(1, mirror, 1), .rotate = XYZ(20, -75, 130)}, TO_ASCII};
        read_numbers(body_of(written(splat, request)), after, 55);
        for (int first = 10; first < 55; first += 15)
            assert_close(shade(after + first, vec3_of(after[0], after[1], after[2])),
                         shade(before + first, vec3_of(before[0], before[1], before[2])), 1e-5);
    }
}

static void values_that_do_not_follow_are_named(void **state) {
    (void)state;
    struct request turn = {.edits = {.scale = XYZ(2, 2, 2), .rotate = XYZ(0, 0, 90)},
                           .write = true};
    assert_string_equal(succeed(splat_with_harmonics(2), turn)->untransformed.text,
                        "vertex properties f_rest_0 f_rest_1");
    struct file file = text(START POINTS(
        1) "property float radius\nproperty float index\nelement camera 1\n"
           "property float view_px\nproperty float view_py\nproperty float view_pz\n" END
           "0 0 0 1 2\n3 4 5\n");
    assert_string_equal(succeed(file, turn)->untransformed.text,
                        "vertex property radius, camera properties view_px view_py view_pz");
    assert_string_equal(succeed(file, WITH(.write = true))->untransformed.text, "");
    file = text(START "comment TextureFile skin.png\n" POINTS(1) END "0 0 0\n");
    assert_string_equal(succeed(file, WITH(TO_OBJ))->losses.text, "texture skin.png");
}

static void a_weld_keeps_a_seam_and_a_split_restores_it(void **state) {
    (void)state;
    struct file seam = text(START POINTS(6) TEXCOORDS FACES(
        2) "comment last\n" END "0 0 0 0 0\n1 0 0 0.25 0\n0 1 0 0 0.25\n1 0 0 0.75 0.5\n1 1 0 1 "
           "1\n0 1 0 0.5 0.75\n3 0 1 2\n3 3 4 5\n");
    const struct outcome *welded = succeed(seam, WITH(.edits.weld = true, TO_ASCII_PLY));
    assert_string_equal(
        welded->output.items,
        START POINTS(4)
            FACES(2) "property list uchar float texcoord\ncomment last\n" END CORNERS
                     "1 1 0\n3 0 1 2 6 0 0 0.25 0 0 0.25\n3 1 3 2 6 0.75 0.5 1 1 0.5 0.75\n");
    assert_string_equal(welded->losses.text, "");
    const char *split = "0 0 0 0 0\n1 0 0 0.25 0\n1 0 0 0.75 0.5\n0 1 0 0 0.25\n0 1 0 0.5 0.75\n1 "
                        "1 0 1 1\n3 0 1 3\n3 2 5 4\n";
    struct request request = {.edits = {.weld = true, .split = true}, TO_ASCII_PLY};
    assert_string_equal(body_of(written(text(welded->output.items), request)), split);
    assert_string_equal(body_of(written(seam, request)), split);
    struct file obj = written(seam, WITH(.edits.weld = true, TO_OBJ));
    assert_string_equal(body_of(written(obj, request)), split);
}

static void assert_ply_colours(const char *obj, const char *rows) {
    assert_string_equal(body_of(written(text(obj), WITH(TO_ASCII_PLY))), rows);
}

static void the_range_of_colours_is_that_of_most_values(void **state) {
    (void)state;
    const char *bright = "v 0 0 0 2.5 0 0\nv 1 0 0 0 0.5 0\nv 0 1 0 0 0 1\n";
    assert_ply_colours(bright, "0 0 0 255 0 0\n1 0 0 0 128 0\n0 1 0 0 0 255\n");
    assert_contains(succeed(text(bright), WITH(TO_ASCII_PLY))->losses.text, "full intensity");
    assert_ply_colours("v 0 0 0 255 1 1\nv 1 0 0\n", "0 0 0 255 1 1\n1 0 0 255 255 255\n");
    assert_ply_colours("v 0 0 0 255 128 0 0.2\nv 1 0 0 9 9 9\n",
                       "0 0 0 255 128 0 51\n1 0 0 9 9 9 255\n");
    static const char *const files[] = {START POINTS(1) RGB("float") END "0 0 0 255 51 0\n",
                                        START POINTS(1) RGB("float") END "0 0 0 1 0.2 0\n",
                                        START POINTS(1) RGB("ushort") END "0 0 0 65535 13107 0\n",
                                        START POINTS(1) RGB("ushort") END "0 0 0 255 51 0\n",
                                        START POINTS(1) RGB("int") END "0 0 0 65535 13107 0\n",
                                        START POINTS(1) RGB("char") END "0 0 0 -1 51 0\n",
                                        START POINTS(1) RGB("uchar") END "0 0 0 1 0.2 0\n"};
    for (size_t i = 0; i < COUNT_OF(files); i++)
        assert_output(text(files[i]), WITH(TO_OBJ), "v 0 0 0 1 0.2 0\n");
}

static void mrgb_lines_are_vertex_colours(void **state) {
    (void)state;
    assert_ply_colours(TRIANGLE PAINT, "0 0 0 255 0 0\n1 0 0 0 255 0\n0 1 0 0 0 255\n");
    assert_ply_colours(TRIANGLE "f 1 2 3\nv 2 0 0\nv 3 0 0\n#MRGB ff010203\n#MRGB ff040506\n",
                       "0 0 0 255 255 255\n1 0 0 255 255 255\n0 1 0 255 255 255\n2 0 0 1 2 3\n3 0 "
                       "0 4 5 6\n3 0 1 2\n");
    struct file file = text(TRIANGLE PAINT "f 1 2 3\n");
    assert_string_equal(succeed(file, WITH(TO_ASCII_PLY))->losses.text, "");
    assert_string_equal(succeed(file, WITH(.target.format = FORMAT_STL))->losses.text, "colours");
    assert_string_equal(
        succeed(text("v 0 0 0\n#MRGB 80000000\n#MRGB block\n"), WITH(TO_ASCII_PLY))->losses.text,
        "comments, ZBrush masks");
    assert_output(text("v 0 0 0\nv 0 0 0\nv 1 0 0\nv 1 0 0\nv 2 0 0\n" PAINT
                       "#MRGB ff111111\n#MRGB ff222222\n"),
                  WITH(.edits.weld = true),
                  "v 0 0 0\nv 1 0 0\nv 2 0 0\n#MRGB ffff0000ff0000ff\n#MRGB ff222222\n");
}

static void a_float_gets_the_digits_of_a_float(void **state) {
    (void)state;
    struct file decimal = text("v 0.1 0.3 0.7\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    struct file stl = written(decimal, WITH(.target.format = FORMAT_STL));
    struct file ply = written(decimal, WITH(.target.format = FORMAT_PLY, .edits.to_float = true));
    assert_contains(ply.data, POINTS(3));
    for (enum format format = FORMAT_OBJ; format <= FORMAT_PLY; format++) {
        struct request request = {.target.format = format, TO_ASCII};
        assert_contains(written(stl, request).data, "0.1 0.3 0.7\n");
        request.edits.scale = vec3_of(2, 2, 2);
        assert_contains(written(ply, request).data, "0.2 0.6 1.4\n");
    }
    /* 1000001.0625 is a float, but its shortest form would move the vertex. */
    assert_contains(written(stl, WITH(TO_OBJ, .edits.translate = XYZ(1000000.0625, 0, 0))).data,
                    "v 1000001.0625 0 0\n");
    struct request far = {.edits = {.translate = XYZ(6e6, 0, 0), .to_float = true}, TO_ASCII_PLY};
    assert_contains(succeed(decimal, far)->losses.text, "precision");
    far.edits.translate.at[0] = 1e39;
    assert_refused(decimal, far, 0, "too large");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(splats_follow_a_scale_and_a_rotation),
        cmocka_unit_test(a_splat_has_the_same_colour_from_the_transformed_direction),
        cmocka_unit_test(values_that_do_not_follow_are_named),
        cmocka_unit_test(a_weld_keeps_a_seam_and_a_split_restores_it),
        cmocka_unit_test(the_range_of_colours_is_that_of_most_values),
        cmocka_unit_test(mrgb_lines_are_vertex_colours),
        cmocka_unit_test(a_float_gets_the_digits_of_a_float),
    };
    return cmocka_run_group_tests(tests, NULL, checks_finish);
}
