/* What tools/gdb/bobbin-gdb.py reads, so that it needs none of the library's debug information. */
#ifndef BOBBIN_INSPECT_DEBUGGER_H
#define BOBBIN_INSPECT_DEBUGGER_H

#include "base/list.h"

/* The offset of a field, or a constant. The script knows the layout of these two structs alone. */
struct debugger_fact {
    char name[44];
    uint32_t value;
};

struct debugger_root {
    struct hlist_node *pools;          /* see inspect/live_pools.h */
    const struct debugger_fact *facts; /* the last has an empty name */
};

/* It is exported, so that a stripped shared library still has the symbol. */
extern struct debugger_root bobbin_private_debugger;

#endif
