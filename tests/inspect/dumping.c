#include "inspect/dumping.h"

const char *dump(void) {
    static char *text;
    free(text);
    FILE *out = open_temporary_file();
    assert_ok(bobbin_dump(world.pool, out));
    text = close_and_read(out);
    return text;
}

void check_dump(const char *pattern, const char *file, int line) {
    const char *text = dump();
    if (!matches(text, pattern))
        fail_at(file, line, "no /%s/ in:\n%.4000s", pattern, text);
}

bobbin_result dump_into(void *out) {
    return bobbin_fail(bobbin_dump(world.pool, out));
}
