/* A pipeline that copies a stream in capitals: lines are converted in parallel, and written in the
 * order in which they were read. */
#include "check.h"

#include <bobbin.h>
#include <ctype.h>
#include <errno.h>
#include <string.h>

enum { LINE_SIZE = 1024 };

struct streams {
    FILE *in, *out;
};

static int read_line(void *arg, void **item) {
    const struct streams *streams = arg;
    char *line = malloc(LINE_SIZE); /* a longer line passes through in pieces */
    if (!line)
        return ENOMEM;
    if (!fgets(line, LINE_SIZE, streams->in)) {
        free(line);
        return feof(streams->in) ? BOBBIN_CLOSED : EIO;
    }
    *item = line;
    return BOBBIN_OK;
}

static int capitalise(void *unused, void *item) {
    (void)unused;
    for (unsigned char *at = item; *at; at++)
        *at = (unsigned char)toupper(*at);
    return BOBBIN_OK;
}

static int write_line(void *arg, void *item) {
    const struct streams *streams = arg;
    const bool written = fputs(item, streams->out) != EOF;
    free(item);
    return written ? BOBBIN_OK : EIO;
}

static void discard_line(void *unused, void *item) {
    (void)unused;
    free(item);
}

int main(void) {
    struct streams streams = {tmpfile(), tmpfile()};
    bobbin_pool *pool = bobbin_pool_create(NULL);
    CHECK(pool && streams.in && streams.out);
    CHECK(fputs("read in order\ntransformed in parallel\nwritten in order", streams.in) != EOF);
    rewind(streams.in);

    const bobbin_stages stages = {
        .read = read_line,
        .transform = capitalise,
        .write = write_line,
        .discard = discard_line,
    };
    const int status = bobbin_pipeline(pool, &stages, &streams);

    char capitals[100] = "";
    rewind(streams.out);
    CHECK(status == BOBBIN_OK && fread(capitals, 1, sizeof capitals - 1, streams.out) > 0);
    CHECK(fclose(streams.in) == 0 && fclose(streams.out) == 0);
    puts(capitals);
    CHECK(strcmp(capitals, "READ IN ORDER\nTRANSFORMED IN PARALLEL\nWRITTEN IN ORDER") == 0);
    bobbin_pool_destroy(pool);
    return 0;
}
