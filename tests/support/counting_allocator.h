/* An allocator for bobbin_pool_options that counts its bytes, and aborts if a block comes back with
 * another size or alignment than it was given with. */
#ifndef TESTS_SUPPORT_COUNTING_ALLOCATOR_H
#define TESTS_SUPPORT_COUNTING_ALLOCATOR_H

#include <bobbin.h>
#include <stdatomic.h>

struct allocator_counts {
    atomic_size_t bytes;   /* that it has given out and not had back */
    atomic_size_t largest; /* of the blocks that it has given out; racing calls may lower it */
    atomic_bool refuses;
};

bobbin_allocator counting_allocator(struct allocator_counts *counts);

#endif
