/* Reading OBJ, and writing it again. */
#include "checks.h"
#include "mesh/io/chunks.h"

#include <stdio.h>
#include <unistd.h>

static const char furnished[] = "# made by hand\n"
                                "mtllib a b.mtl\n"
                                "o thing\n"
                                "v  0.50 0 0   1 0 0 # red\n"
                                "v 2 0.0 0 0.5\n"
                                "\n"
                                "v 0 \\\n 3 0\n"
                                "vt 0.250 1\n"
                                "vn 0 0 1.000\n"
                                "usemtl wood\n"
                                "bevel on\n"
                                "f -3/1/1  2/1/1 3/-1/-1 # a face\n"
                                "l 1 2";

static void without_edits_the_file_is_copied(void **state) {
    (void)state;
    assert_output(text(furnished), AS_IS, furnished);
}

static void a_transform_changes_only_the_numbers_that_it_must(void **state) {
    (void)state;
    assert_output(text(furnished), WITH(.edits.scale = XYZ(2, 2, 2)),
                  "# made by hand\nmtllib a b.mtl\no thing\nv  1 0 0   1 0 0 # red\nv 4 0.0 0 0.5\n"
                  "\nv 0 \\\n 6 0\nvt 0.250 1\nvn 0 0 1.000\nusemtl wood\nbevel on\n"
                  "f -3/1/1  2/1/1 3/-1/-1 # a face\nl 1 2");
}

static void coordinates_lose_nothing(void **state) {
    (void)state;
    struct file moved =
        written(text("v 0.1 123456789.12345679 1e-300\n"),
                WITH(.edits.scale = XYZ(3, 0.1, 7), .edits.translate = XYZ(1, 0, 0)));
    vec3 expected = vec3_of(0.1 * 3 + 1, 123456789.12345679 * 0.1, 1e-300 * 7);
    for (enum format format = FORMAT_OBJ; format <= FORMAT_PLY; format += 2) {
        struct file again = written(moved, WITH(.target.format = format));
        assert_true(vec3_equal(succeed(again, AS_IS)->figures.bounds.min, expected));
    }
}

static void a_mirror_reverses_faces_and_normals(void **state) {
    (void)state;
    assert_output(
        text(TRIANGLE "vt 0 0\nvt 1 1\nvn 0.6 0 0.8\nf 1/1/1 2/2/1 -1/1/1 # c\nl 1 2 3\n"),
        WITH(.edits.scale = XYZ(-1, 1, 1)),
        "v 0 0 0\nv -1 0 0\nv 0 1 0\nvt 0 0\nvt 1 1\nvn -0.6 0 0.8\n"
        "f 1/1/1 -1/1/1 2/2/1 # c\nl 1 2 3\n");
}

static void added_lines_end_as_the_file_does(void **state) {
    (void)state;
    assert_output(text("v 0 0 0\r\nv 1 0 0\r\nv 1 1 0\r\nv 0 1 0 # d\r\nvn 1 0 0\r\nf 1 2 3 -1//1"),
                  WITH(.edits.triangulate = true, .edits.normals = true, .named = FORMAT_OBJ),
                  "v 0 0 0\r\nvn 0 0 1\r\nv 1 0 0\r\nvn 0 0 1\r\nv 1 1 0\r\nvn 0 0 1\r\n"
                  "v 0 1 0 # d\r\nvn 0 0 1\r\nf 1//1 2//2 3//3\r\nf 1//1 3//3 -1//-1\r\n");
}

static void a_weld_renumbers_faces_and_lines(void **state) {
    (void)state;
    assert_output(
        text("v 0 0 0\nv -0 0 0 # twin\nv 1 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\n"
             "f 2/1 -2/1 5/1\nf 1 2 3\nf 1 3 4 5\nl 4 5\np -1\n"),
        WITH(.edits.weld = true),
        "v 0 0 0\n# twin\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\nf 1 2 3\nl 2 3\np 3\n");
    assert_refused(text(TRIANGLE "v 0 0 0\ncurv 0 1 1 \\\n 2 4\n"),
                   WITH(.edits.weld = true, .write = true), 0, "curves");
}

static void indices_may_point_forwards_or_count_back(void **state) {
    (void)state;
    assert_figures(text("f 1 2 3\n" TRIANGLE "f -1 -2 -3\nv 0 0 2\nf -1 1 +2\n"), 4, 3, 3, 2);
    assert_figures(text(TRIANGLE "f 1/ 2// 000000000003\n"), 3, 1, 1, 0.5);
}

static void a_backslash_in_a_comment_or_a_path_swallows_nothing(void **state) {
    (void)state;
    assert_figures(text("# C:\\models\\\nv 0 0 0\nmtllib D:\\\nv 1 0 0\nv 0 1 0\nf 1 2\\\n3 \\\n"),
                   3, 1, 1, 0.5);
}

static void only_the_very_next_line_continues_a_statement(void **state) {
    (void)state;
    assert_figures(text(TRIANGLE "c_interp on\nparm u 0 \\\r\n 1 2\n"), 3, 0, 0, 0);
    assert_refused(text(TRIANGLE "parm u 0 \\\n\n 1 2\n"), AS_IS, 6, "not an OBJ statement");
}

static void a_new_normal_does_not_follow_a_backslash(void **state) {
    (void)state;
    assert_output(text("f 1 2 3\nv 0 0 0 # \\\n 4 5\nv 1 0 0\nv 0 1 0 \\\n"),
                  WITH(.edits.normals = true),
                  "f 1//1 2//2 3//3\nvn 0 0 1\nv 0 0 0 # \\\n 4 5\nv 1 0 0\nvn 0 0 1\n"
                  "vn 0 0 1\nv 0 1 0 \\\n");
}

static void a_zero_byte_continues_no_statement(void **state) {
    (void)state;
    assert_refused(BINARY(TRIANGLE "v 0 0 0 \\\n\0 1\n"), AS_IS, 5, "not an OBJ statement");
}

static void normals_that_are_not_numbers_survive(void **state) {
    (void)state;
    assert_output(text("v 1 0 0\nvn -1.#IND00 nan -nan(ind)\n"),
                  WITH(.edits.rotate = XYZ(0, 0, 90)), "v 0 1 0\nvn -1.#IND00 nan -nan(ind)\n");
}

static void bad_lines_are_refused_with_their_cause(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"v 1 2\n", "too few numbers"},
        {"v 1 2 x\n", "'x' in a vertex is not a number"},
        {"v 1 2 nan\n", "'nan' in a vertex is not a number"},
        {"v 1 2 1.#INF\n", "not a number"},
        {"v 1 2 3e\n", "not a number"},
        {"v 1 2 1e999\n", "too large"},
        {"v 1,5 2,5 3,5\n", "decimal comma"},
        {"v 1 2 3,5\n", "decimal comma"},
        {"vt 0,5 0,5\n", "decimal comma"},
        {"v 1\xc2\xa0 2 3\n", "no-break space"},
        {"vn 0.0 1.0\n", "too few numbers"},
        {"v1 2 3\n", "not an OBJ statement"},
        {"1 2 3\n", "not an OBJ statement"},
        {"f 1 2\n", "fewer than three corners"},
        {"f 0 1 2\n", "count from 1"},
        {"f 1 2 3.5\n", "'3.5' is not"},
        {"f 1 2 4\nf 1 2 9\n", "'4' is out of range: the file has 3 vertices"},
        {"f 1 2 4294967297\n", "out of range"},
        {"f 1 2 18446744073709551617\n", "out of range"},
        {"f 1 2 -4\nv 0 0 0\n", "3 vertices so far"},
        {"f 1/1 2/1 3/1\n", "0 texture coordinates"},
        {"f 1//1 2//2 3//1\nvn 0 0 1\n", "1 normals"},
        {"l 1 7\n", "out of range"},
        {"f 1/1/1 2/1/1 3/", "cut off"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char file[200];
        snprintf(file, sizeof file, TRIANGLE "\r\n%s", cases[i][0]);
        assert_refused(text(file), STRICT, 5, cases[i][1]);
        assert_refused(text(file), WITH(.target.format = FORMAT_PLY, .strict = true), 5,
                       cases[i][1]);
    }
}

static void other_files_are_not_taken_for_empty_meshes(void **state) {
    (void)state;
    assert_refused(text(""), AS_IS, 0, "empty");
    assert_refused(text("version https://git-lfs.github.com/spec/v1\n"), AS_IS, 0, "not an OBJ");
    assert_refused(text("<html>\n"), AS_IS, 1, "not an OBJ");
    assert_refused(BINARY("\x1f\x8b\x08\0\0\0\0\0"), WITH(.named = FORMAT_STL), 0, "gzip");
    assert_figures(text("# nothing yet\no empty\n"), 0, 0, 0, 0);
}

static void an_endless_line_is_refused(void **state) {
    (void)state;
#ifdef SLOW_BUILD
    skip(); /* seconds under a sanitizer, for nothing that shorter lines do not show it */
#endif
    struct bytes file = {0};
    assert_true(array_resize(&file, LINE_LIMIT + 100));
    memset(file.items, '#', file.count);
    file.items[1] = '\n';
    struct outcome outcome = process(file.items, file.count, WITH(.chunk_size = LINE_LIMIT));
    free(file.items);
    assert_string_equal(outcome.fault.cause, "a line is longer than 64 MiB");
    assert_int_equal(outcome.fault.line, 2);
}

static int discard(void *user, const char *data, size_t size) {
    (void)user, (void)data, (void)size;
    return 0;
}

static void a_file_that_changes_between_the_passes_is_refused(void **state) {
    (void)state;
    char path[] = "changing-XXXXXX";
    int fd = mkstemp(path);
    assert_true(dprintf(fd, TRIANGLE "f 1 2 3\n") > 0);
    struct work work = {.pool = bobbin_pool_create(NULL), .chunk_size = 16};
    struct model model = {0};
    const struct target target = {.format = FORMAT_OBJ};
    assert_int_equal(source_open(&work, &model.source, path), 0);
    assert_int_equal(model_read(&work, &model, FORMAT_OBJ, &NO_EDITS, &target), 0);

    assert_int_equal(pwrite(fd, "v", 1, sizeof TRIANGLE - 1), 1);
    struct writer writer = {.work = &work, .write = discard};

    assert_int_equal(model_write(&writer, &model, &target), MESH_REFUSED);
    assert_string_equal(work.fault.cause, "the file changed while it was being read");
    model_free(&model);
    bobbin_pool_destroy(work.pool);
    close(fd);
    unlink(path);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(without_edits_the_file_is_copied),
        cmocka_unit_test(a_transform_changes_only_the_numbers_that_it_must),
        cmocka_unit_test(coordinates_lose_nothing),
        cmocka_unit_test(a_mirror_reverses_faces_and_normals),
        cmocka_unit_test(added_lines_end_as_the_file_does),
        cmocka_unit_test(a_weld_renumbers_faces_and_lines),
        cmocka_unit_test(indices_may_point_forwards_or_count_back),
        cmocka_unit_test(a_backslash_in_a_comment_or_a_path_swallows_nothing),
        cmocka_unit_test(only_the_very_next_line_continues_a_statement),
        cmocka_unit_test(a_new_normal_does_not_follow_a_backslash),
        cmocka_unit_test(a_zero_byte_continues_no_statement),
        cmocka_unit_test(normals_that_are_not_numbers_survive),
        cmocka_unit_test(bad_lines_are_refused_with_their_cause),
        cmocka_unit_test(other_files_are_not_taken_for_empty_meshes),
        cmocka_unit_test(an_endless_line_is_refused),
        cmocka_unit_test(a_file_that_changes_between_the_passes_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, checks_finish);
}
