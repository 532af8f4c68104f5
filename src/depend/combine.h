/* all, any and race: tasks that are nothing but edges. */
#ifndef BOBBIN_DEPEND_COMBINE_H
#define BOBBIN_DEPEND_COMBINE_H

#include "task/record.h"

/* Keeps the combination from ending until combination_cancel. False if it is ending already. */
INTERNAL bool combination_pin(struct task *task);
INTERNAL void combination_cancel(struct task *task);

#endif
