/* What the command line asks for. */
#ifndef MESH_CLI_SETTINGS_H
#define MESH_CLI_SETTINGS_H

#include "mesh/geometry/edit.h"
#include "mesh/model.h"

struct settings {
    struct edits edits;
    const char *output; /* or NULL */
    struct target target;
    char **operands;
    size_t operand_count;
    const char *list; /* --files-from, or NULL */
    char list_separator;
    unsigned threads; /* 0: every usable CPU */
    size_t chunk_size;
    bool json, strict, check;
};

enum { SETTINGS_PROCEED = -1 };

/* Returns SETTINGS_PROCEED, or an exit status once it has printed the help or an error. */
int settings_parse(struct settings *settings, int argc, char **argv);

#endif
