/* The moment at which `bobbin gzip` removes an input, taken a step at a time. The linker sends the
 * command's fsync calls here. */
#include "shell.h"

#include "gzip/file.h"

#include <errno.h>
#include <unistd.h>

static struct {
    int files, folders; /* synced while the input still existed */
    int error;
} syncs;

int __wrap_fsync(int fd);
int __wrap_fsync(int fd) {
    struct stat status;
    if (fstat(fd, &status) == 0 && access("a", F_OK) == 0)
        ++*(S_ISDIR(status.st_mode) ? &syncs.folders : &syncs.files);
    errno = syncs.error;
    return syncs.error ? -1 : 0;
}

/* Compresses the file `a`, running `meanwhile` between the last write and the commit. */
static bool compress_a(const char *meanwhile, int sync_error) {
    assert_quiet("echo one > a");
    syncs.files = syncs.folders = 0;
    syncs.error = sync_error;
    const struct gzip_settings settings = {.level = 6, .suffix = ".gz"};
    struct gzip_context context = {.settings = &settings, .pool = bobbin_pool_create(NULL)};
    context.spares = block_spares_create(context.pool, 2);
    struct gzip_file file;
    file_init(&file, &context, "a", 2);
    file_convert(&file);
    block_spares_destroy(context.spares);
    bobbin_pool_destroy(context.pool);
    assert_false(file.failed);
    assert_quiet(meanwhile);
    file_finish(&file);
    file_close(&file);
    return !file.failed;
}

static void the_output_and_its_name_are_synced_before_the_input_goes(void **state) {
    (void)state;
    assert_true(compress_a("test ! -e a.gz", 0));
    assert_int_equal(syncs.files, 1);
    assert_int_equal(syncs.folders, 1);
    assert_files("a.gz");
}

static void a_failed_sync_keeps_the_input(void **state) {
    (void)state;
    assert_false(compress_a(":", ENOSPC));
    assert_files("a");
}

static void an_input_that_grew_is_kept(void **state) {
    (void)state;
    assert_false(compress_a("echo two >> a", 0));
    assert_shell("cat a", 0, "one\ntwo\n");
}

static void a_new_file_under_the_inputs_name_is_kept(void **state) {
    (void)state;
    assert_false(compress_a("echo two > b; touch -r a b; mv b a", 0));
    assert_shell("gzip -dc a.gz; cat a", 0, "one\ntwo\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_FOLDER(the_output_and_its_name_are_synced_before_the_input_goes),
        IN_FOLDER(a_failed_sync_keeps_the_input),
        IN_FOLDER(an_input_that_grew_is_kept),
        IN_FOLDER(a_new_file_under_the_inputs_name_is_kept),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
