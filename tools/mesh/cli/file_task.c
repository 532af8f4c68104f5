/* Opens, reads, edits, measures and writes one file. */
#include "mesh/cli/file_task.h"

#include <errno.h>
#include <stdio.h>

size_t file_task_weight(const struct entry *entry) {
    return entry->size * (entry->output ? 2 : 1);
}

/* An output's size is only a guess, so a file never reports more than its weight. */
static void advance(void *user, size_t bytes) {
    struct file_task *task = user;
    size_t weight = file_task_weight(task->entry), before = (task->reported += bytes) - bytes;
    if (task->entry->may_block)
        progress_advance(task->progress, bytes);
    else if (before < weight)
        progress_advance(task->progress, bytes < weight - before ? bytes : weight - before);
}

static bobbin_result result_of(int status) {
    return status ? bobbin_fail(status) : bobbin_ok();
}

static bobbin_result open_input(void *arg) {
    struct file_task *task = arg;
    struct fault *fault = &task->work.fault;
    if (task->entry->error == NO_MESHES)
        return result_of(refuse(fault, 0, "the folder has no OBJ, STL or PLY files"));
    if (task->entry->error)
        return result_of(refuse_errno(fault, "cannot read the folder", task->entry->error));
    return result_of(source_open(&task->work, &task->model.source, task->entry->input));
}

static struct target target_of(const struct file_task *task) {
    struct target target = task->settings->target;
    if (!target.format && task->entry->output)
        target.format = format_from_path(task->entry->output);
    target.compressed = task->entry->output && is_gzip_path(task->entry->output);
    return target;
}

static size_t folder_length(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? (size_t)(slash + 1 - path) : 0;
}

/* The length of the part of the input's path that is the root of its materials and textures. */
static size_t root_length(const struct file_task *task) {
    return task->into_folder ? task->entry->kept_from : folder_length(task->entry->input);
}

static int load_materials(struct file_task *task) {
    struct materials *materials = &task->model.materials;
    const char *input = task->entry->input;
    if (materials->names.count == 0 && materials->libraries.count == 0)
        return 0;
    if (!task->entry->may_block)
        tree_open(&materials->tree, input, root_length(task));
    return materials_load(&task->work, materials, input + root_length(task));
}

static bobbin_result read_input(void *arg) {
    struct file_task *task = arg;
    struct target target = target_of(task);
    int status = model_read(&task->work, &task->model, format_from_path(task->entry->input),
                            &task->settings->edits, task->entry->output ? &target : NULL);
    return result_of(status ? status : load_materials(task));
}

static bobbin_result edit_and_measure(void *arg) {
    struct file_task *task = arg;
    struct model *model = &task->model;
    task->format = format_name(model->format, model->encoding);
    struct target target = target_of(task);
    int status = model_edit(&task->work, model, &task->settings->edits,
                            task->entry->output ? &target : NULL);
    if (!status && task->settings->check)
        status = mesh_check(&task->work, &model->mesh, &task->soundness);
    return result_of(status ? status : mesh_measure(&task->work, &model->mesh, &task->figures));
}

static int output_status(struct file_task *task, int error) {
    if (error == 0 || error == ECANCELED)
        return error ? BOBBIN_CANCELLED : 0;
    char doing[200];
    snprintf(doing, sizeof doing, "cannot write %s", task->entry->output);
    return refuse_errno(&task->work.fault, doing, error);
}

static int write_bytes(void *user, const char *data, size_t size) {
    struct file_task *task = user;
    advance(task, size);
    return output_status(task, output_write(&task->output, data, size));
}

static int make_folders(const char *file) {
    char *path = strdup(file);
    if (!path)
        return ENOMEM;
    int error = 0;
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        if (mkdir(path, 0777) != 0 && errno != EEXIST && !error)
            error = errno;
    }
    free(path);
    return error;
}

static int open_output(struct file_task *task) {
    const char *path = task->entry->output;
    int error = output_open(&task->output, path, OUTPUT_NAMED);
    if (error == ENOENT && task->into_folder && !(error = make_folders(path)))
        error = output_open(&task->output, path, OUTPUT_NAMED);
    return output_status(task, error);
}

/* An output that replaces the only copy of its input must be on the disk first. */
static bool replaces_input(const struct file_task *task) {
    struct stat input, output;
    return stat(task->entry->input, &input) == 0 && stat(task->entry->output, &output) == 0 &&
           input.st_dev == output.st_dev && input.st_ino == output.st_ino;
}

static bobbin_result write_output(void *arg) {
    struct file_task *task = arg;
    struct target target = target_of(task);
    struct writer writer = {.work = &task->work, .write = write_bytes, .user = task};
    int status = open_output(task);
    if (!status)
        status = model_write(&writer, &task->model, &target);
    /* A stream has no folder for them. */
    task->needs_materials_beside = task->model.keep & KEEP_FILE && task->output.temporary &&
                                   task->model.materials.files.count > 0;
    if (!status)
        status = output_status(task, output_commit(&task->output, replaces_input(task)));
    return result_of(status);
}

/* Runs when the coroutine returns, and when it is stopped: then only after its job has ended. */
static void clean_up(void *arg) {
    struct file_task *task = arg;
    output_discard(&task->output);
    model_free(&task->model);
}

static int await_job(struct file_task *task, bobbin_fn job, const char *name, bool blocking) {
    bobbin_options options = {.name = name, .blocking = blocking};
    return bobbin_await(bobbin_submit(task->work.pool, job, task, &options)).status;
}

bobbin_result file_task_run(void *arg) {
    struct file_task *task = arg;
    task->work.chunk_size = task->settings->chunk_size;
    task->work.strict = task->settings->strict;
    task->work.on_progress = advance;
    task->work.user = task;
    int status = bobbin_defer(clean_up, task);
    if (!status)
        status = await_job(task, open_input, "open", task->entry->may_block);
    if (!status)
        status = await_job(task, read_input, "read", false);
    if (!status)
        status = await_job(task, edit_and_measure, "edit and measure", false);
    if (!status && task->entry->output)
        status = await_job(task, write_output, "write", false);
    advance(task, file_task_weight(task->entry));
    return result_of(status);
}

static bobbin_result copy_materials(void *arg) {
    struct file_task *task = arg;
    const char *output = task->entry->output, *within = task->entry->input + root_length(task);
    struct tree tree;
    tree_open(&tree, output, folder_length(output) - folder_length(within));
    return result_of(materials_copy(&task->work, &task->model.materials, &tree, output));
}

int file_task_copy_materials(struct file_task *task) {
    return task->needs_materials_beside ? await_job(task, copy_materials, "copy materials", true)
                                        : 0;
}

void file_task_free(struct file_task *task) {
    materials_free(&task->model.materials);
}
