/* BOBBIN_TRACE: each pool is traced for its whole life, into a file of its own. */
#ifndef BOBBIN_INSPECT_TRACE_FILE_H
#define BOBBIN_INSPECT_TRACE_FILE_H

#include "task/error.h"
#include "task/store.h"

/* For a new pool. A failure is reported, and the pool goes untraced. */
INTERNAL void trace_file_open(bobbin_pool *pool);
/* Writes the pool's file, if it has one. The process's exit does so for pools that are left. */
INTERNAL void trace_file_close(bobbin_pool *pool);

#endif
