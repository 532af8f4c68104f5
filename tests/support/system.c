/* The parts of system.h that every system shares. */
#include "support/test.h"

#include <dirent.h>

char *close_and_read(FILE *stream) {
    assert_int_equal(fseek(stream, 0, SEEK_END), 0);
    const size_t size = (size_t)ftell(stream);
    char *text = calloc(size + 1, 1);
    assert_non_null(text);
    rewind(stream);
    assert_int_equal(fread(text, 1, size, stream), size);
    fclose(stream);
    return text;
}

static bool thread_is_running(const char *folder, long id) {
    char text[128];
    snprintf(text, sizeof text, "%s/%ld/stat", folder, id);
    FILE *file = fopen(text, "r");
    if (!file)
        return false;
    const char *name_end = fgets(text, sizeof text, file) ? strrchr(text, ')') : NULL;
    fclose(file);
    return name_end && strncmp(name_end, ") R", 3) == 0;
}

bool several_threads_are_running(const char *process) {
    char folder[64];
    snprintf(folder, sizeof folder, "/proc/%s/task", process);
    DIR *threads = opendir(folder);
    if (!threads)
        return false;
    unsigned running = 0;
    for (const struct dirent *entry; running < 2 && (entry = readdir(threads));) {
        const long id = strtol(entry->d_name, NULL, 10);
        running += id != 0 && thread_is_running(folder, id);
    }
    closedir(threads);
    return running >= 2;
}
