/* A sample of each format, saved as other systems save it, and read while memory runs out. */
#include "checks.h"

#include <ctype.h>
#include <stdatomic.h>

static const char model[] = "v 0 0 0 1 0 0\nv 1500 0 0 0 1 0\nv 1500 2 0 0 0 1\nv 700 1 0 1 1 1\n"
                            "v 0 2 0 0 0 0\nv 0 2 0 0 0 0\nvt 0.5 0.5\nvn 0.0 0.0 1.0\n"
                            "f 1/1/1 2/1/1 3/1/1 4/1/1 -2/1/1\nf 6 4 3\n";

static struct file sample(enum format format, bool ascii) {
    return written(text(model), WITH(.target = {format, ascii, ENCODING_TEXT, false}));
}

static struct file replace(struct file file, const char *from, const char *to) {
    struct bytes out = {0};
    const char *at = file.data;
    for (const char *found; (found = strstr(at, from)); at = found + strlen(from)) {
        put_span(&out, at, found);
        put_text(&out, to);
    }
    put_text(&out, at);
    return keep(out);
}

static struct file surround(const char *before, struct file file, const char *after) {
    struct bytes out = {0};
    put_text(&out, before);
    put_bytes(&out, file.data, file.size);
    put_text(&out, after);
    return keep(out);
}

static struct file upper_case(struct file file) {
    struct bytes out = {0};
    for (size_t i = 0; i < file.size; i++)
        put_char(&out, (char)toupper(file.data[i]));
    return keep(out);
}

static struct file widen(struct file file, size_t width, bool big_endian, bool marked) {
    struct bytes out = {0};
    for (size_t i = !marked; i <= file.size; i++) {
        uint32_t unit = i ? (unsigned char)file.data[i - 1] : 0xfeff;
        for (size_t byte = 0; byte < width; byte++)
            put_char(&out, (char)(unit >> 8 * (big_endian ? width - 1 - byte : byte)));
    }
    return keep(out);
}

static void text_as_people_save_it_gives_the_same_result(void **state) {
    (void)state;
    for (enum format format = FORMAT_OBJ; format <= FORMAT_PLY; format++) {
        struct file clean = sample(format, true), crlf = replace(clean, "\n", "\r\n");
        const struct file variants[] = {
            crlf,
            replace(clean, "\n", "\r"),
            replace(clean, "\n", "\r\r\n"),
            replace(clean, "\n", " \n\n \t\n  "),
            replace(clean, " ", "\t"),
            replace(clean, " ", "   "),
            replace(clean, "1500", "+1.5E+003"),
            surround("\xef\xbb\xbf", crlf, ""),
            surround("\n\n", clean, "\x1a"),
            {clean.data, clean.size - 1},
            {clean.data, clean.size + 1},
            upper_case(clean),
            widen(crlf, 2, false, true),
            widen(clean, 2, true, true),
            widen(clean, 2, false, false),
            widen(clean, 2, true, false),
            widen(clean, 4, false, true),
        };
        /* What is written must be as good as the input, so it is converted once more. */
        struct request edit = {.edits = {XYZ(-2, 1, 1), .weld = true, .triangulate = true},
                               .target.ascii = true};
        struct request convert = {.target.format = format == FORMAT_PLY ? FORMAT_OBJ : FORMAT_PLY};
        struct file expected = written(written(clean, edit), convert);
        for (size_t i = 0; i < COUNT_OF(variants); i++) {
            const struct outcome *outcome = succeed(variants[i], WITH(.named = FORMAT_STL));
            assert_int_equal(outcome->format, format);
            assert_true(same_figures(&outcome->figures, &succeed(clean, AS_IS)->figures));
            assert_same_file(written(written(variants[i], edit), convert), expected);
        }
    }
}

static void zero_bytes_after_a_name_do_not_make_text_binary(void **state) {
    (void)state;
    assert_figures(BINARY("o padded\0\0\0\n" TRIANGLE "f 1 2 3\n"), 3, 1, 1, 0.5);
    assert_figures(BINARY("solid padded\0\0\nfacet\nouter loop\nvertex 0 0 0\nvertex 1 0 0\n"
                          "vertex 0 1 0\nendloop\nendfacet\nendsolid\n"),
                   3, 1, 1, 0.5);
}

static void damaged_wide_text_is_refused(void **state) {
    (void)state;
    struct file wide = widen(text(TRIANGLE), 2, false, true);
    assert_refused((struct file){wide.data, wide.size - 1}, AS_IS, 3, "UTF-16LE text is cut off");
    assert_refused(BINARY("\xff\xfe#\0\n\0\0\xdc#\0"), AS_IS, 2, "damaged");
}

/* The linker sends the mesh code's allocations here. */
static atomic_long allocations_left = -1;
void *__real_reallocate_items(void *block, size_t count, size_t size);
void *__wrap_reallocate_items(void *block, size_t count, size_t size);

void *__wrap_reallocate_items(void *block, size_t count, size_t size) {
    return allocations_left-- == 0 ? NULL : __real_reallocate_items(block, count, size);
}

static void check_failing_allocations(struct file input, struct request request) {
    struct file expected = written(input, request);
    for (long nth = 0;; nth++) {
        allocations_left = nth;
        struct outcome outcome = process(input.data, input.size, request);
        bool struck = atomic_exchange(&allocations_left, -1) < 0;
        if (outcome.status == 0)
            assert_same_file((struct file){outcome.output.items, outcome.output.count}, expected);
        free(outcome.output.items);
        assert_int_equal(outcome.status, struck ? BOBBIN_NO_MEMORY : 0);
        if (!struck)
            return;
    }
}

static void each_failed_allocation_is_reported(void **state) {
    (void)state;
    for (unsigned from = 1; from < 6; from++)
        for (enum format to = FORMAT_OBJ; to <= FORMAT_GLB; to++)
            check_failing_allocations(
                sample(FORMAT_OBJ + from / 2, from % 2),
                WITH(.edits = {XYZ(-1, 1, 1), .weld = true, .triangulate = true, .crease = true,
                               .normals = from > 3},
                     .check = true, .target = {to, from % 2, ENCODING_TEXT, false}));
    check_failing_allocations(
        text("mtllib a.mtl\nusemtl a\ns 1\nv nan 0 0\n" TRIANGLE "#MRGB ff00ff00\nf 2 3 4\n"),
        WITH(.target.format = FORMAT_GLB));
    /* Only a trial reading shows that this is text. */
    check_failing_allocations(BINARY("o padded\0\0\nv \\\n0 0 0\n"), WITH(.write = true));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_as_people_save_it_gives_the_same_result),
        cmocka_unit_test(zero_bytes_after_a_name_do_not_make_text_binary),
        cmocka_unit_test(damaged_wide_text_is_refused),
        cmocka_unit_test(each_failed_allocation_is_reported),
    };
    return cmocka_run_group_tests(tests, NULL, checks_finish);
}
