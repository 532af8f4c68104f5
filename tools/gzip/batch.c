/* Gives each file a coroutine that awaits its jobs. Small files overlap, since one alone cannot
 * fill the pool; large ones take turns, which bounds the memory.
 * Invariant: only coroutines write to the batch, so it needs no lock. */
#include "gzip/batch.h"

#include "common/message.h"
#include "gzip/file.h"
#include "gzip/inputs.h"
#include "gzip/listing.h"
#include "gzip/names.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_OPEN_FILES = 128, SMALL_FILE_WINDOW = 2 };

struct batch {
    struct runtime runtime;
    struct gzip_context context;
    char **operands;
    struct inputs inputs;
    struct listing listing;
    bool failed;
    bool stdout_failed;
};

struct assignment {
    struct batch *batch;
    const struct input *input;
};

static bool is_small(const struct input *input) {
    return input->is_regular && input->size < MEMBER_MOST_PLAIN;
}

/* Enough that no thread idles while the oldest block, which may be a slow one, is unfinished. */
static size_t full_window(const struct gzip_settings *settings) {
    return 2 * (size_t)settings->threads + 2;
}

static bobbin_result convert_job(void *file) {
    file_convert(file);
    return bobbin_ok();
}

static bobbin_result finish_job(void *file) {
    file_finish(file);
    return bobbin_ok();
}

static void close_file(void *file) {
    file_close(file);
}

static void note_status(struct batch *batch, int status) {
    if (status != BOBBIN_OK && status != BOBBIN_CANCELLED)
        message_error("%s", bobbin_strerror(status));
    batch->failed |= status != BOBBIN_OK;
}

static bobbin_result process_file(void *arg) {
    const struct assignment *assignment = arg;
    struct batch *batch = assignment->batch;
    bobbin_pool *pool = batch->runtime.pool;
    struct gzip_file file;
    file_init(&file, &batch->context, assignment->input->path,
              is_small(assignment->input) ? SMALL_FILE_WINDOW
                                          : full_window(batch->context.settings));
    int status = bobbin_defer(close_file, &file);
    if (status != BOBBIN_OK)
        return bobbin_fail(status);
    const bobbin_options convert = {.name = "convert"}, finish = {.name = "sync", .blocking = true};
    status = bobbin_await(bobbin_submit(pool, convert_job, &file, &convert)).status;
    if (status == BOBBIN_OK && file.output.is_open)
        status = bobbin_await(bobbin_submit(pool, finish_job, &file, &finish)).status;
    if (status == BOBBIN_OK && file.is_whole && batch->context.settings->list)
        listing_add(&batch->listing, &file);
    batch->failed |= file.failed;
    batch->stdout_failed |=
        file.destination == TO_STDOUT && file.transfer.fault.kind == FAULT_WRITE;
    bobbin_defer_pop(true);
    return bobbin_fail(status);
}

/* Standard output keeps the operands' order. With -f, one file's output can replace another's
 * input (a.gz.gz and a.gz), so such names keep their order too, as do files whose output -N names.
 */
static bool must_run_alone(const struct gzip_settings *settings, const struct input *input) {
    if (!input->path || settings->destination == TO_STDOUT || settings->list)
        return true;
    if (settings->decompress && settings->use_origin)
        return true;
    if (!settings->force || !name_has_suffix(input->path, settings->suffix))
        return false;
    if (!settings->decompress)
        return true;
    char *output = name_decompressed(input->path, settings->suffix, "");
    bool is_chained = !output || name_has_suffix(output, settings->suffix);
    free(output);
    return is_chained;
}

static void settle(struct batch *batch, bobbin_task *tasks, size_t count) {
    for (size_t i = 0; i < count; i++) {
        bobbin_task task = tasks[i];
        tasks[i] = (bobbin_task){0};
        note_status(batch, bobbin_await(task).status);
    }
}

static void release_slots(void *slots) {
    for (size_t i = 0; i < MOST_OPEN_FILES; i++)
        bobbin_release(((bobbin_task *)slots)[i]);
}

static void process_inputs(struct batch *batch, bobbin_task *slots) {
    const struct gzip_settings *settings = batch->context.settings;
    size_t slot_count = full_window(settings);
    if (slot_count > MOST_OPEN_FILES)
        slot_count = MOST_OPEN_FILES;
    for (size_t i = 0; i < batch->inputs.count && !batch->stdout_failed; i++) {
        struct assignment assignment = {batch, &batch->inputs.items[i]};
        bool alone = must_run_alone(settings, assignment.input);
        bobbin_task *slot = &slots[i % slot_count];
        settle(batch, alone ? slots : slot, alone ? slot_count : 1);
        bobbin_options options = {.name = assignment.input->path, .copy = sizeof assignment};
        *slot = bobbin_start(batch->runtime.loop, process_file, &assignment, &options);
        if (alone || !is_small(assignment.input))
            settle(batch, slot, 1);
    }
    settle(batch, slots, slot_count);
}

static bobbin_result gather_job(void *arg) {
    struct batch *batch = arg;
    return bobbin_ok_int(inputs_gather(&batch->inputs, batch->context.settings, batch->operands));
}

static bobbin_result process_batch(void *arg) {
    struct batch *batch = arg;
    const bobbin_options options = {.name = "list files", .blocking = true};
    bobbin_result listed =
        bobbin_await(bobbin_submit(batch->runtime.pool, gather_job, batch, &options));
    if (listed.status != BOBBIN_OK)
        return listed;
    batch->failed = !listed.value.i;
    for (size_t i = 0; i < batch->inputs.count; i++)
        progress_expect(batch->context.progress, batch->inputs.items[i].size);

    bobbin_task slots[MOST_OPEN_FILES] = {0};
    int status = bobbin_defer(release_slots, slots);
    if (status != BOBBIN_OK)
        return bobbin_fail(status);
    process_inputs(batch, slots);
    bobbin_defer_pop(false);
    listing_finish(&batch->listing, batch->context.settings);
    return bobbin_ok();
}

/* A bar would scribble over what is being typed, or over text on its way to a pager. */
static bool wants_progress(const struct gzip_settings *settings, char **operands) {
    bool reads_stdin = false;
    for (; *operands; operands++)
        reads_stdin |= strcmp(*operands, "-") == 0;
    if (settings->quiet || settings->list || (reads_stdin && isatty(STDIN_FILENO)))
        return false;
    bool writes_stdout =
        settings->destination == TO_STDOUT || (settings->destination == TO_FILE && reads_stdin);
    struct stat out;
    return !writes_stdout || !settings->decompress ||
           (fstat(STDOUT_FILENO, &out) == 0 && S_ISREG(out.st_mode));
}

bool batch_run(const struct gzip_settings *settings, char **operands) {
    struct batch batch = {.context.settings = settings, .operands = operands};
    if (!runtime_open(&batch.runtime, settings->threads))
        return false;
    batch.context.pool = batch.runtime.pool;
    batch.context.spares = block_spares_create(batch.runtime.pool, full_window(settings));
    if (batch.context.spares) {
        if (wants_progress(settings, operands))
            batch.context.progress = progress_start(&batch.runtime);
        note_status(&batch, runtime_run(&batch.runtime, process_batch, &batch).status);
        progress_stop(batch.context.progress);
        block_spares_destroy(batch.context.spares);
    } else {
        note_status(&batch, BOBBIN_NO_MEMORY);
    }
    runtime_close(&batch.runtime);
    inputs_free(&batch.inputs);
    return !batch.failed;
}
