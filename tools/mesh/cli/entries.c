/* Finds the inputs: operands, the meshes in folders, and the names in a list. */
#include "mesh/cli/entries.h"

#include "common/options.h"
#include "mesh/io/text.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>

struct search {
    struct entries *entries;
    bool has_output_folder;
    struct stat output_folder;
};

char *join_path(const char *folder, const char *name) {
    char *path;
    const char *slash = folder[strlen(folder) - 1] == '/' ? "" : "/";
    return asprintf(&path, "%s%s%s", folder, slash, name) < 0 ? NULL : path;
}

int entries_no_memory(void) {
    message_error("out of memory");
    return EXIT_FAILURE;
}

static bool add(struct entries *entries, const char *path, struct entry entry) {
    if (!array_reserve(entries, 1) || !(entry.input = strdup(path)))
        return false;
    entries->items[entries->count++] = entry;
    return true;
}

/* A name that cannot be looked up is added all the same: opening it will give the reason. */
static bool add_file(struct entries *entries, const char *path, size_t kept_from) {
    struct entry entry = {.kept_from = kept_from, .may_block = true};
    struct stat status;
    if (strcmp(path, "-") != 0 && stat(path, &status) == 0 && S_ISREG(status.st_mode)) {
        entry.size = (size_t)status.st_size;
        entry.may_block = false;
    }
    return add(entries, path, entry);
}

static int is_visible(const struct dirent *item) {
    return item->d_name[0] != '.';
}

/* Not alphasort, whose order depends on the locale. */
static int compare_names(const struct dirent **a, const struct dirent **b) {
    return strcmp((*a)->d_name, (*b)->d_name);
}

static bool add_folder(const struct search *search, const char *folder, size_t kept_from);

static bool add_if_mesh(const struct search *search, const char *path, size_t kept_from) {
    enum format format = format_from_path(path);
    if (format && format != FORMAT_GLB && !is_gzip_path(path))
        return add_file(search->entries, path, kept_from);
    struct stat status;
    search->entries->passed_over += stat(path, &status) != 0 || !S_ISDIR(status.st_mode);
    return true;
}

/* Links to folders are not followed, so there are no cycles. Earlier outputs are not inputs. */
static bool add_member(const struct search *search, const char *path, size_t kept_from) {
    struct stat status;
    if (lstat(path, &status) != 0 || !S_ISDIR(status.st_mode))
        return add_if_mesh(search, path, kept_from);
    bool is_output = search->has_output_folder && status.st_dev == search->output_folder.st_dev &&
                     status.st_ino == search->output_folder.st_ino;
    return is_output || add_folder(search, path, kept_from);
}

static bool add_folder(const struct search *search, const char *folder, size_t kept_from) {
    struct dirent **items;
    int count = scandir(folder, &items, is_visible, compare_names);
    if (count < 0)
        return add(search->entries, folder, (struct entry){.error = errno});
    bool ok = true;
    for (int i = 0; i < count; i++) {
        char *path = join_path(folder, items[i]->d_name);
        ok = ok && path && add_member(search, path, kept_from);
        free(path);
        free(items[i]);
    }
    free(items);
    return ok;
}

static bool add_operand(const struct search *search, const char *path) {
    struct entries *entries = search->entries;
    struct stat status;
    if (strcmp(path, "-") == 0 || stat(path, &status) != 0 || !S_ISDIR(status.st_mode)) {
        const char *slash = strrchr(path, '/');
        return add_file(entries, path, slash ? (size_t)(slash + 1 - path) : 0);
    }
    entries->is_batch = true;
    size_t before = entries->count, length = strlen(path);
    return add_folder(search, path, length + (path[length - 1] != '/')) &&
           (entries->count > before || add(entries, path, (struct entry){.error = NO_MESHES}));
}

/* A list of lines may come from Windows: with CRLF, and a byte order mark. */
static bool add_names(const struct search *search, struct bytes *list, char separator) {
    put_bytes(list, "\0\0\0", 4);
    if (list->failed)
        return false;
    char *end = list->items + list->count - 4;
    char *name = list->items + (separator ? skip_mark(list->items) - list->items : 0);
    for (size_t length; name < end; name += length + 1) {
        length = separator ? strcspn(name, "\r\n") : strlen(name);
        name[length] = '\0';
        if (length > 0 && !add_operand(search, name))
            return false;
    }
    return true;
}

static int add_list(const struct search *search, const struct settings *settings) {
    struct work work = {0};
    struct source source;
    int status = source_open(&work, &source, settings->list);
    if (!status)
        status = source_load(&work, &source);
    if (!status && settings->list_separator && source.end > 0 &&
        memchr(source.memory.items, '\0', source.end))
        status = refuse(
            &work.fault, 0,
            "the list has zero bytes; use --null if they end the names, or save it as UTF-8");
    if (!status && !add_names(search, &source.memory, settings->list_separator))
        status = BOBBIN_NO_MEMORY;
    source_close(&source);
    if (status == MESH_REFUSED)
        message_line("%s: %s", settings->list, work.fault.cause);
    return status == BOBBIN_NO_MEMORY ? entries_no_memory() : status ? EXIT_FAILURE : EXIT_SUCCESS;
}

static int check_standard_input(const struct entries *entries, const struct settings *settings) {
    size_t uses = settings->list && strcmp(settings->list, "-") == 0;
    for (size_t i = 0; i < entries->count; i++)
        uses += strcmp(entries->items[i].input, "-") == 0;
    return uses > 1 ? options_error("standard input can be read only once") : EXIT_SUCCESS;
}

int entries_gather(struct entries *entries, const struct settings *settings) {
    struct search search = {.entries = entries};
    search.has_output_folder =
        settings->output && stat(settings->output, &search.output_folder) == 0;
    entries->is_batch = settings->list || settings->operand_count > 1;
    for (size_t i = 0; i < settings->operand_count; i++)
        if (!add_operand(&search, settings->operands[i]))
            return entries_no_memory();
    int status = settings->list ? add_list(&search, settings) : EXIT_SUCCESS;
    if (status == EXIT_SUCCESS)
        status = check_standard_input(entries, settings);
    return status == EXIT_SUCCESS && settings->output ? entries_name_outputs(entries, settings)
                                                      : status;
}

void entries_free(struct entries *entries) {
    for (size_t i = 0; i < entries->count; i++) {
        free(entries->items[i].input);
        free(entries->items[i].output);
    }
    free(entries->items);
}
