/* Maps a file's name to its compressed name, and back. The suffixes are those that gzip knows. */
#include "gzip/names.h"

#include "gzip/member.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

struct suffix {
    const char *compressed, *plain;
    bool is_ambiguous;
};

static const struct suffix known[] = {
    {".gz", "", false}, {".tgz", ".tar", false}, {".taz", ".tar", false}, {"-gz", "", false},
    {".z", "", true},   {"-z", "", true},        {"_z", "", true},
};

const char *name_without_folder(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static bool ends_with(const char *name, const char *suffix) {
    size_t length = strlen(name), size = strlen(suffix);
    return length > size && strcasecmp(name + length - size, suffix) == 0;
}

/* The longest that fits, so that -S z leaves no "a.g" of a.gz. It is empty if none does. */
static struct suffix find_suffix(const char *path, const char *chosen) {
    const char *name = name_without_folder(path);
    struct suffix found = {ends_with(name, chosen) ? chosen : "", "", false};
    for (size_t i = 0; i < sizeof known / sizeof *known; i++)
        if (ends_with(name, known[i].compressed) &&
            strlen(known[i].compressed) > strlen(found.compressed))
            found = known[i];
    return found;
}

static char *join(const char *stem, size_t size, const char *ending) {
    char *name;
    return asprintf(&name, "%.*s%s", (int)size, stem, ending) < 0 ? NULL : name;
}

bool name_has_suffix(const char *path, const char *suffix) {
    return *find_suffix(path, suffix).compressed != '\0';
}

static bool starts_with_member(const char *path) {
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
    if (fd < 0)
        return false;
    uint8_t magic[MEMBER_MAGIC_SIZE];
    ssize_t size = read(fd, magic, sizeof magic);
    close(fd);
    return size > 0 && member_starts_at(magic, (size_t)size);
}

bool name_marks_gzip_file(const char *path, const char *suffix) {
    struct suffix found = find_suffix(path, suffix);
    return found.is_ambiguous ? starts_with_member(path) : *found.compressed != '\0';
}

char *name_compressed(const char *path, const char *suffix) {
    return join(path, strlen(path), suffix);
}

char *name_decompressed(const char *path, const char *suffix, const char *stored) {
    /* Whoever made the file chose `stored`, so it must not lead to another folder. */
    const char *name = name_without_folder(stored);
    if (*name && strcmp(name, ".") != 0 && strcmp(name, "..") != 0)
        return join(path, (size_t)(name_without_folder(path) - path), name);
    struct suffix found = find_suffix(path, suffix);
    return join(path, strlen(path) - strlen(found.compressed), found.plain);
}
