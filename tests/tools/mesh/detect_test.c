/* Telling the format of files whose first bytes, or whose size, suggest another. */
#include "checks.h"

#define FACE TRIANGLE "f 1 2 3\n"
#define FACET "facet\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\nendloop\nendfacet\n"
#define PLY_POINT                                                                                  \
    "element vertex 1\nproperty float x\nproperty float y\nproperty float z\nend_header\n1 2 3\n"
#define MARK "\xef\xbb\xbf"

static void assert_read_as(struct file file, enum format named, const char *format,
                           size_t vertices) {
    const struct outcome *outcome = succeed(file, WITH(.named = named));
    assert_string_equal(outcome->format_name, format);
    assert_int_equal(outcome->figures.vertices, vertices);
}

static void assert_always_read_as(struct file file, const char *format, size_t vertices) {
    for (enum format named = FORMAT_NONE; named <= FORMAT_PLY; named++)
        assert_read_as(file, named, format, vertices);
}

static struct file stuffed(struct file head, struct file filling, size_t times, const char *tail) {
    struct bytes out = {0};
    put_bytes(&out, head.data, head.size);
    for (size_t i = 0; i < times; i++)
        put_bytes(&out, filling.data, filling.size);
    put_text(&out, tail);
    return keep(out);
}

/* `head` is padded to a header, and the count is that of the facets that `body` has room for. */
static struct file with_stl_size(const char *head, struct file body) {
    struct bytes out = {0};
    put_text(&out, head);
    while (out.count < STL_HEADER_SIZE)
        put_char(&out, ' ');
    const char count[4] = {(char)(body.size / STL_FACET_SIZE)};
    put_bytes(&out, count, sizeof count);
    put_bytes(&out, body.data, body.size);
    return keep(out);
}

static struct file binary_facet(void) {
    struct file whole = written(text(FACE), WITH(.target.format = FORMAT_STL));
    return (struct file){whole.data + STL_PREAMBLE_SIZE, STL_FACET_SIZE};
}

static void zero_bytes_do_not_hide_a_vertex_after_a_mark(void **state) {
    (void)state;
    struct file file = BINARY("#\n" MARK "v 0 0 0\nv 0 0 0\nmtllib a\0\0\0\n");
    assert_always_read_as(file, "obj", 2);
    assert_always_read_as(written(file, WITH(.edits.weld = true)), "obj", 1);
}

static void zero_bytes_do_not_hide_a_vertex_that_is_continued_or_far_in(void **state) {
    (void)state;
    assert_always_read_as(BINARY("o a\0\0\nv \\\n0 0 0\n"), "obj", 1);
    assert_always_read_as(stuffed(BINARY("o a\0\0\n"), text("# licence\n"), 500, FACE), "obj", 3);
    assert_always_read_as(BINARY("solid a\0\0\nfacet outer loop vertex 0 0 0 vertex 1 0 0 "
                                 "vertex 0 1 0 endloop endfacet endsolid\n"),
                          "stl-ascii", 3);
    assert_always_read_as(BINARY("solid a\0\0\nendsolid\n"), "stl-ascii", 0);
}

static void a_very_long_line_among_zero_bytes_is_read(void **state) {
    (void)state;
    assert_always_read_as(stuffed(BINARY("o a\0\0"), text("a"), 66000, "\n" FACE), "obj", 3);
}

static void binary_data_is_not_taken_for_a_comment(void **state) {
    (void)state;
    assert_refused(BINARY("#\1\2\3\0\0\0"), WITH(.named = FORMAT_OBJ), 0, "not an OBJ, STL or PLY");
    assert_always_read_as(with_stl_size("# part 7", binary_facet()), "stl-binary", 3);
}

static void text_of_the_size_of_binary_stl_is_text(void **state) {
    (void)state;
    assert_always_read_as(with_stl_size("solid", text("\n" FACET "endsolid\n")), "stl-ascii", 3);
    struct file obj = with_stl_size("#", text("\n" FACE "v 1 1 1\nv 2 2 2\nv 3 3 3\n"));
    struct file ply = with_stl_size("ply\nformat ascii 1.0\ncomment", text("\n" PLY_POINT));
    for (enum format named = FORMAT_NONE; named <= FORMAT_PLY; named++) {
        /* Both are whole binary STL files too, so here the name has to decide. */
        assert_read_as(obj, named, named == FORMAT_STL ? "stl-binary" : "obj",
                       named == FORMAT_STL ? 3 : 6);
        assert_read_as(ply, named, named == FORMAT_STL ? "stl-binary" : "ply-ascii",
                       named == FORMAT_STL ? 3 : 1);
    }
}

static void damaged_text_of_the_size_of_binary_stl_gets_its_error(void **state) {
    (void)state;
    assert_refused(with_stl_size("#", text("\n" TRIANGLE "f 1 2 4\n")), WITH(.named = FORMAT_OBJ),
                   5, "out of range");
    assert_refused(with_stl_size("#", text("\nv 0 x 0\n")), WITH(.named = FORMAT_OBJ), 2, "'x'");
    assert_refused(with_stl_size("ply\nformat ascii 1.0\ncomment", text("\n" PLY_POINT "4 5 6\n")),
                   WITH(.named = FORMAT_PLY), 10, "more rows");
}

static void a_binary_header_may_say_anything(void **state) {
    (void)state;
    static const char *const headers[] = {"solid a", "solid\nendsolid", "facet",  "\xff\xfe",
                                          MARK,      "\x1f\x8b",        "PK\3\4", "vt 0 0 #"};
    for (size_t i = 0; i < COUNT_OF(headers); i++)
        assert_always_read_as(with_stl_size(headers[i], binary_facet()), "stl-binary", 3);
    for (enum format named = FORMAT_NONE; named <= FORMAT_STL; named += FORMAT_STL) {
        assert_read_as(with_stl_size("ply", binary_facet()), named, "stl-binary", 3);
        assert_read_as(with_stl_size("v 1 2 3", binary_facet()), named, "stl-binary", 3);
    }
    assert_read_as(with_stl_size("v 1 2 3 #", binary_facet()), FORMAT_STL, "stl-binary", 3);
}

static void a_comment_in_utf16_does_not_make_the_file_wide(void **state) {
    (void)state;
    assert_always_read_as(stuffed(BINARY("#\0"), BINARY("a\0"), 400, "\n" FACE), "obj", 3);
}

static void unmarked_utf16_may_be_mostly_in_another_script(void **state) {
    (void)state;
    assert_always_read_as(BINARY("#\0\xcb\x7a\xb9\x65\x53\x4f\n\0v\0 \0001\0 \0002\0 \0003\0\n\0"),
                          "obj", 1);
    assert_read_as(BINARY("#\0 \0\n\0"), FORMAT_OBJ, "obj", 0);
}

static void the_first_word_may_come_after_any_amount_of_space(void **state) {
    (void)state;
    for (size_t blanks = 4070; blanks < 4100; blanks++) {
        assert_read_as(stuffed(text(""), text("\n"), blanks, MARK "solid\n" FACET "endsolid\n"),
                       FORMAT_NONE, "stl-ascii", 3);
        assert_read_as(stuffed(text(""), text(" "), blanks, "ply\nformat ascii 1.0\n" PLY_POINT),
                       FORMAT_NONE, "ply-ascii", 1);
        assert_read_as(stuffed(text(""), text(" "), blanks, "solidity 1\n" FACE), FORMAT_NONE,
                       "obj", 3);
    }
}

/* Else an edit that removes the first line could make the file look like another format. */
static void obj_has_no_statement_that_starts_another_format(void **state) {
    (void)state;
    assert_refused(text("vn 0 0 1\nsolid\n" FACE), AS_IS, 2, "'solid' belongs to STL");
    assert_refused(text("vn 0 0 1\nPLY\n" FACE), AS_IS, 2, "'PLY' is not an OBJ statement");
    assert_refused(text(FACE FACET), AS_IS, 5, "'facet' belongs to STL");
    assert_figures(text("g left \\\nsolid\n" FACE), 3, 1, 1, 0.5);
}

static void an_end_of_file_byte_alone_is_an_empty_file(void **state) {
    (void)state;
    assert_refused(text("\x1a"), AS_IS, 0, "empty");
    assert_refused(BINARY(MARK "\0"), AS_IS, 0, "empty");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(zero_bytes_do_not_hide_a_vertex_after_a_mark),
        cmocka_unit_test(zero_bytes_do_not_hide_a_vertex_that_is_continued_or_far_in),
        cmocka_unit_test(a_very_long_line_among_zero_bytes_is_read),
        cmocka_unit_test(binary_data_is_not_taken_for_a_comment),
        cmocka_unit_test(text_of_the_size_of_binary_stl_is_text),
        cmocka_unit_test(damaged_text_of_the_size_of_binary_stl_gets_its_error),
        cmocka_unit_test(a_binary_header_may_say_anything),
        cmocka_unit_test(a_comment_in_utf16_does_not_make_the_file_wide),
        cmocka_unit_test(unmarked_utf16_may_be_mostly_in_another_script),
        cmocka_unit_test(the_first_word_may_come_after_any_amount_of_space),
        cmocka_unit_test(obj_has_no_statement_that_starts_another_format),
        cmocka_unit_test(an_end_of_file_byte_alone_is_an_empty_file),
    };
    return cmocka_run_group_tests(tests, NULL, checks_finish);
}
