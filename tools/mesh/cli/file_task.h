/* The work on one file: a coroutine that awaits a job for each step. */
#ifndef MESH_CLI_FILE_TASK_H
#define MESH_CLI_FILE_TASK_H

#include "common/output.h"
#include "common/progress.h"
#include "mesh/cli/entries.h"
#include "mesh/geometry/check.h"
#include "mesh/geometry/measure.h"

/* Set the first four and the work's pool, and zero the rest. */
struct file_task {
    const struct entry *entry;
    const struct settings *settings;
    struct progress *progress;
    bool into_folder; /* the output mirrors the input's path within a folder */

    struct work work;
    struct model model;
    struct output output;
    _Atomic size_t reported; /* to the progress bar */

    /* These outlast the coroutine, as do the work's fault and notes, and the model's materials. */
    const char *format;
    struct figures figures;
    struct soundness soundness;
    bool needs_materials_beside;
};

/* The body of the coroutine; `arg` is the task. */
bobbin_result file_task_run(void *arg);
/* After the coroutine has succeeded, in another one: puts materials and textures beside the output.
 * Call it for one task at a time, in order, so that the same file always gets a disputed name. */
int file_task_copy_materials(struct file_task *task);
/* Once the coroutine has ended, however that was. */
void file_task_free(struct file_task *task);
/* How much an entry counts for in the progress bar. */
size_t file_task_weight(const struct entry *entry);

#endif
