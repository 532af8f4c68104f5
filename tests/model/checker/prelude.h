/* Comes before each file of the checked code. */
#ifndef BOBBIN_MODEL_CHECKER_PRELUDE_H
#define BOBBIN_MODEL_CHECKER_PRELUDE_H

/* The cycle counter is no call that could be renamed. */
unsigned long long stand_in_rdtsc(void);
#define __builtin_ia32_rdtsc() stand_in_rdtsc()

/* The setting of that name in system.h. */
_Bool model_checks_long_waits(void);

#endif
