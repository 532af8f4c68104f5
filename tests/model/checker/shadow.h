/* What the checker knows of each word of memory, and the heap. It fails the run at two accesses
 * that conflict and that Relacy's clocks do not order, at a use of freed memory, and at a leak. */
#ifndef BOBBIN_MODEL_CHECKER_SHADOW_H
#define BOBBIN_MODEL_CHECKER_SHADOW_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

enum access_flag { ACCESS_READ = 0, ACCESS_WRITE = 1, ACCESS_ATOMIC = 2 };

struct atom_slot {
    struct history *history;
    size_t size; /* 0 until an atomic step, and again after a plain write */
};

void shadow_reset(void);
struct atom_slot *shadow_atom(const void *atom);
/* `code` is the return address of the call that the access made. */
void shadow_access(const void *address, size_t size, unsigned flags, const void *code);

/* Allocating and freeing count as writes. No address is given out twice in a run. */
void *shadow_allocate(size_t size, size_t alignment, const void *code);
void shadow_free(void *memory, const void *code);
bool shadow_holds(const void *address);
void shadow_check_for_leaks(void);

#ifdef __cplusplus
}
#endif

#endif
