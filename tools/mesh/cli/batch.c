/* One coroutine starts a coroutine for each file, and awaits them in order.
 * Invariant: the files under way are few, and together small unless there is only one. */
#include "mesh/cli/batch.h"

#include "mesh/cli/report.h"

enum { FILES_PER_THREAD = 4, MOST_FILES = 128, MOST_BYTES = 256 << 20 };

struct slot {
    struct file_task task;
    bobbin_task coroutine;
};

struct batch {
    const struct entries *entries;
    const struct settings *settings;
    struct runtime runtime;
    struct progress *progress;
    struct slot *slots; /* taken in turn */
    size_t slot_count;
    size_t started, finished, bytes;
    bool failed;
};

static bool may_start(const struct batch *batch) {
    size_t running = batch->started - batch->finished;
    if (batch->started == batch->entries->count || running == batch->slot_count)
        return false;
    return running == 0 || batch->bytes + batch->entries->items[batch->started].size <= MOST_BYTES;
}

static void start_next(struct batch *batch) {
    const struct entry *entry = &batch->entries->items[batch->started];
    struct slot *slot = &batch->slots[batch->started++ % batch->slot_count];
    batch->bytes += entry->size;
    slot->task = (struct file_task){.entry = entry,
                                    .settings = batch->settings,
                                    .progress = batch->progress,
                                    .into_folder = batch->entries->into_folder,
                                    .work.pool = batch->runtime.pool};
    bobbin_options options = {.name = entry->input};
    slot->coroutine = bobbin_start(batch->runtime.loop, file_task_run, &slot->task, &options);
}

static void finish_oldest(struct batch *batch) {
    struct slot *slot = &batch->slots[batch->finished++ % batch->slot_count];
    int status = bobbin_await(slot->coroutine).status;
    if (!status)
        status = file_task_copy_materials(&slot->task);
    file_task_free(&slot->task);
    batch->bytes -= slot->task.entry->size;
    batch->failed |= status != BOBBIN_OK;
    report_outcome(&slot->task, status);
}

static bobbin_result run_all(void *arg) {
    struct batch *batch = arg;
    size_t weight = 0;
    for (size_t i = 0; i < batch->entries->count; i++)
        weight += file_task_weight(&batch->entries->items[i]);
    progress_expect(batch->progress, weight);
    while (batch->finished < batch->entries->count) {
        while (may_start(batch))
            start_next(batch);
        finish_oldest(batch);
    }
    return bobbin_ok();
}

int process_entries(const struct entries *entries, const struct settings *settings) {
    struct batch batch = {.entries = entries, .settings = settings};
    if (!runtime_open(&batch.runtime, settings->threads))
        return EXIT_FAILURE;
    size_t wanted = FILES_PER_THREAD * (size_t)bobbin_pool_workers(batch.runtime.pool);
    batch.slot_count = wanted < MOST_FILES ? wanted : MOST_FILES;
    batch.slots = calloc(batch.slot_count, sizeof *batch.slots);
    int status = BOBBIN_NO_MEMORY;
    if (batch.slots) {
        batch.progress = progress_start(&batch.runtime);
        status = runtime_run(&batch.runtime, run_all, &batch).status;
        progress_stop(batch.progress);
        for (size_t i = batch.finished; i < batch.started; i++) /* left by Ctrl-C */
            bobbin_await(batch.slots[i % batch.slot_count].coroutine);
        for (size_t i = 0; i < batch.slot_count; i++)
            file_task_free(&batch.slots[i].task);
    }
    runtime_close(&batch.runtime);
    free(batch.slots);
    if (status == BOBBIN_NO_MEMORY)
        return entries_no_memory();
    return status || batch.failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
