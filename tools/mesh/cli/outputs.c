/* Names each input's output, and refuses a run in which one file would spoil another. */
#include "common/options.h"
#include "mesh/cli/entries.h"

#include <stdio.h>

static int name_single_output(struct entries *entries, const struct settings *settings) {
    const char *slash = strrchr(settings->output, '/');
    const char *name = slash ? slash + 1 : settings->output, *dot = last_dot_before_gz(name);
    if (dot && dot > name && !format_from_path(name) && !settings->target.format)
        return options_error(
            "cannot write '%s' files; end the name in .obj, .stl, .ply or .glb, or use "
            "--format",
            dot);
    entries->items[0].output = strdup(settings->output);
    return entries->items[0].output ? EXIT_SUCCESS : entries_no_memory();
}

static char *name_in_folder(const struct entry *entry, const struct settings *settings) {
    char *path = join_path(settings->output, entry->input + entry->kept_from), *renamed;
    enum format had = format_from_path(entry->input), wanted = settings->target.format;
    if (!path || !wanted || wanted == had)
        return path;
    bool compressed = is_gzip_path(path);
    if (compressed)
        *strrchr(path, '.') = '\0';
    if (had)
        *strrchr(path, '.') = '\0';
    int length =
        asprintf(&renamed, "%s.%s%s", path, format_extension(wanted), compressed ? ".gz" : "");
    free(path);
    return length < 0 ? NULL : renamed;
}

struct claim {
    char *path; /* with links resolved, if it exists */
    const struct entry *entry;
};

static int compare_paths(const void *a, const void *b) {
    return strcmp(((const struct claim *)a)->path, ((const struct claim *)b)->path);
}

static int compare_claims(const void *a, const void *b) {
    const struct claim *left = a, *right = b;
    int order = compare_paths(a, b);
    return order ? order : (left->entry > right->entry) - (left->entry < right->entry);
}

/* Writing over one's own input is safe, since the old file is replaced only at the end. */
static int check_claims(const struct entries *entries, struct claim *claims, size_t count) {
    qsort(claims, count, sizeof *claims, compare_claims);
    for (size_t i = 1; i < count; i++)
        if (compare_paths(&claims[i - 1], &claims[i]) == 0)
            return options_error("'%s' and '%s' would both be written to '%s'",
                                 claims[i - 1].entry->input, claims[i].entry->input,
                                 claims[i].entry->output);
    for (size_t i = 0; i < entries->count; i++) {
        struct claim input = {realpath(entries->items[i].input, NULL), &entries->items[i]};
        const struct claim *found =
            input.path ? bsearch(&input, claims, count, sizeof *claims, compare_paths) : NULL;
        free(input.path);
        if (found && found->entry != input.entry)
            return options_error("the output of '%s' would replace the input '%s'",
                                 found->entry->input, input.entry->input);
    }
    return EXIT_SUCCESS;
}

static int name_outputs_in_folder(struct entries *entries, const struct settings *settings) {
    struct claim *claims = array_allocate(entries->count, sizeof *claims);
    if (!claims)
        return entries_no_memory();
    size_t count = 0;
    int status = EXIT_SUCCESS;
    for (size_t i = 0; i < entries->count && status == EXIT_SUCCESS; i++) {
        struct entry *entry = &entries->items[i];
        if (entry->error)
            continue;
        entry->output = name_in_folder(entry, settings);
        char *path = entry->output ? realpath(entry->output, NULL) : NULL;
        if (!path && entry->output)
            path = strdup(entry->output);
        if (path)
            claims[count++] = (struct claim){path, entry};
        else
            status = entries_no_memory();
        if (strcmp(entry->input, "-") == 0)
            status = options_error("standard input has no name to give its output in a folder");
    }
    if (status == EXIT_SUCCESS)
        status = check_claims(entries, claims, count);
    for (size_t i = 0; i < count; i++)
        free(claims[i].path);
    free(claims);
    return status;
}

int entries_name_outputs(struct entries *entries, const struct settings *settings) {
    const char *output = settings->output;
    struct stat status;
    bool is_stream = strcmp(output, "-") == 0, exists = !is_stream && stat(output, &status) == 0;
    bool is_folder = exists ? S_ISDIR(status.st_mode) : output[strlen(output) - 1] == '/';
    bool is_file = !is_folder && (is_stream || exists || format_from_path(output));
    if (is_file && entries->count != 1)
        return options_error("'%s' is one file, but there are %zu inputs; give -o a folder", output,
                             entries->count);
    entries->into_folder = is_folder || (entries->is_batch && !is_file);
    return entries->into_folder ? name_outputs_in_folder(entries, settings)
                                : name_single_output(entries, settings);
}
