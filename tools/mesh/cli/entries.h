/* The files of a run, each with its output, all settled before any work starts. */
#ifndef MESH_CLI_ENTRIES_H
#define MESH_CLI_ENTRIES_H

#include "mesh/cli/settings.h"

struct entry {
    char *input;
    size_t kept_from; /* where the part of `input` starts that a folder of outputs mirrors */
    size_t size;      /* as far as is known */
    bool may_block;   /* a pipe or the like */
    int error;        /* for a folder that gave no files: an errno value, or NO_MESHES */
    char *output;     /* or NULL */
};

enum { NO_MESHES = -1 };

struct entries {
    struct entry *items;
    size_t count, capacity;
    size_t passed_over; /* files in folders that are not named as meshes */
    bool is_batch;      /* a folder or a list was named, or several files */
    bool into_folder;   /* the outputs' folders may have to be made */
};

/* These print what goes wrong, and return an exit status. */
int entries_gather(struct entries *entries, const struct settings *settings);
int entries_name_outputs(struct entries *entries, const struct settings *settings);
int entries_no_memory(void);
void entries_free(struct entries *entries);

/* "folder/name", or NULL without memory. */
char *join_path(const char *folder, const char *name);

#endif
