/* Repeats each run at several chunk sizes, and keeps the results for the test to look at. */
#include "checks.h"

struct kept {
    struct outcome outcome;
    struct kept *next;
};

static struct kept *all_kept;

static const struct outcome *keep_outcome(struct outcome outcome) {
    struct kept *kept = malloc(sizeof *kept);
    if (!kept)
        abort();
    *kept = (struct kept){outcome, all_kept};
    all_kept = kept;
    return &kept->outcome;
}

static struct file output_of(const struct outcome *outcome) {
    return (struct file){outcome->output.items, outcome->output.count};
}

struct file keep(struct bytes bytes) {
    put_char(&bytes, '\0');
    assert_false(bytes.failed);
    bytes.count--;
    return output_of(keep_outcome((struct outcome){.output = bytes}));
}

int checks_finish(void **state) {
    (void)state;
    for (struct kept *next; all_kept; all_kept = next) {
        next = all_kept->next;
        free(all_kept->outcome.output.items);
        free(all_kept);
    }
    harness_close();
    return 0;
}

struct file text(const char *string) {
    return (struct file){string, strlen(string)};
}

void assert_contains(const char *whole, const char *part) {
    if (!strstr(whole, part))
        fail_msg("expected\n%s\nin\n%s", part, whole);
}

void assert_same_file(struct file actual, struct file expected) {
    assert_int_equal(actual.size, expected.size);
    assert_memory_equal(actual.data, expected.data, expected.size);
}

const struct outcome *attempt(struct file file, struct request request) {
    const struct outcome *first = keep_outcome(process(file.data, file.size, request));
    const size_t small_sizes[] = {1, 23, 64}, large_size = file.size / 7;
    for (size_t i = 0; i < (file.size < 2000 ? COUNT_OF(small_sizes) : 1); i++) {
        request.chunk_size = file.size < 2000 ? small_sizes[i] : large_size;
        struct outcome other = process(file.data, file.size, request);
        assert_string_equal(other.fault.cause, first->fault.cause);
        assert_int_equal(other.fault.line, first->fault.line);
        assert_int_equal(other.status, first->status);
        assert_string_equal(other.status ? "" : other.ignored.text,
                            first->status ? "" : first->ignored.text);
        assert_true(same_figures(&other.figures, &first->figures));
        if (other.status == 0)
            assert_same_file(output_of(&other), output_of(first));
        free(other.output.items);
    }
    return first;
}

const struct outcome *succeed(struct file file, struct request request) {
    const struct outcome *outcome = attempt(file, request);
    if (outcome->status != 0)
        fail_msg("status %d at line %d: %s\n%.*s", outcome->status, (int)outcome->fault.line,
                 outcome->fault.cause, file.size < 400 ? (int)file.size : 400, file.data);
    return outcome;
}

struct file written(struct file file, struct request request) {
    request.write = true;
    return output_of(succeed(file, request));
}

void assert_close(double actual, double expected, double tolerance) {
    if (!(fabs(actual - expected) <= tolerance * fabs(expected)))
        fail_msg("%.17g is not %.17g", actual, expected);
}

void assert_figures(struct file file, size_t vertices, size_t faces, size_t triangles,
                    double area) {
    const struct figures *figures = &succeed(file, AS_IS)->figures;
    assert_int_equal(figures->vertices, vertices);
    assert_int_equal(figures->faces, faces);
    assert_int_equal(figures->triangles, triangles);
    assert_close(figures->area, area, 1e-12);
}

void assert_output(struct file file, struct request request, const char *expected) {
    assert_string_equal(written(file, request).data, expected);
}

void assert_refused(struct file file, struct request request, uint64_t line, const char *cause) {
    const struct outcome *outcome = attempt(file, request);
    if (outcome->status != MESH_REFUSED || outcome->fault.line != line ||
        !strstr(outcome->fault.cause, cause))
        fail_msg("expected line %d: ...%s..., but got status %d, line %d: %s", (int)line, cause,
                 outcome->status, (int)outcome->fault.line, outcome->fault.cause);
}
