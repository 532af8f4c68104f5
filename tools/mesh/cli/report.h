/* Prints the outcome of one file. */
#ifndef MESH_CLI_REPORT_H
#define MESH_CLI_REPORT_H

#include "mesh/cli/file_task.h"

/* `status` is that of the task's coroutine. */
void report_outcome(const struct file_task *task, int status);

/* Of the files in folders that are not named as meshes. Silent for none. */
void report_passed_over(size_t count, bool json);

#endif
