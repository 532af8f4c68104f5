/* Merges without branching on the comparison, because a processor cannot predict that branch on
 * unsorted keys. */
#include "parallel/sort_kernel.h"

#include <stdint.h>
#include <string.h>

/* For shorter runs, checking whether two runs are already in order costs too much, compared with
 * merging them. */
enum { SORT_SHORTEST_CHECKED_RUN = 16 };

void sort_concatenate(struct sort_run left, struct sort_run right, char *out) {
    memcpy(out, left.begin, sort_run_bytes(left));
    memcpy(out + sort_run_bytes(left), right.begin, sort_run_bytes(right));
}

/* All ones if `a` belongs after `b`. Compilers turn a conditional back into a branch, but leave
 * arithmetic on a mask alone. */
HOT_INLINE size_t sort_after_mask(const struct sort_order *order, const char *a, const char *b) {
    return (size_t)0 - (size_t)(order->compare(a, b, order->arg) > 0);
}

HOT_INLINE const char *sort_select(size_t mask, const char *if_set, const char *if_clear) {
    return if_clear + (ptrdiff_t)((size_t)(if_set - if_clear) & mask);
}

/* Takes as many items as the shorter run holds from the front, and as many from the back. Neither
 * end can run out, so there is no bound to check, and the two chains of comparisons overlap in the
 * processor. Returns false, with the runs as they were, if both ends took the same item: only an
 * inconsistent comparison does that. */
HOT_INLINE bool sort_merge_ends(const struct sort_order *order, size_t size, struct sort_run *left,
                                struct sort_run *right, char *out, size_t bytes) {
    struct sort_run a = *left, b = *right;
    char *back = out + sort_run_bytes(a) + sort_run_bytes(b);
    for (const char *stop = out + bytes; out != stop; out += size) {
        const size_t from_b = sort_after_mask(order, a.begin, b.begin);
        memcpy(out, sort_select(from_b, b.begin, a.begin), size);
        a.begin += size & ~from_b;
        b.begin += size & from_b;

        const size_t from_a = sort_after_mask(order, a.end - size, b.end - size);
        back -= size;
        memcpy(back, sort_select(from_a, a.end, b.end) - size, size);
        a.end -= size & from_a;
        b.end -= size & ~from_a;
    }
    if (UNLIKELY(a.begin > a.end || b.begin > b.end))
        return false;
    *left = a;
    *right = b;
    return true;
}

HOT_INLINE void sort_merge_sized(const struct sort_order *order, size_t size, struct sort_run left,
                                 struct sort_run right, char *out) {
    for (;;) {
        const size_t left_bytes = sort_run_bytes(left), right_bytes = sort_run_bytes(right);
        if (left_bytes + right_bytes == 0)
            return;
        const size_t bytes = left_bytes < right_bytes ? left_bytes : right_bytes;
        if (bytes == 0 || !sort_merge_ends(order, size, &left, &right, out, bytes))
            break;
        out += bytes;
    }
    sort_concatenate(left, right, out);
}

HOT_INLINE void sort_pairs(const struct sort_order *order, size_t size, const char *from, char *to,
                           size_t count) {
    for (; count >= 2; count -= 2, from += 2 * size, to += 2 * size) {
        const size_t swap = size & sort_after_mask(order, from, from + size);
        memcpy(to, from + swap, size);
        memcpy(to + size, from + size - swap, size);
    }
    if (count)
        memcpy(to, from, size);
}

/* Merges each two neighbouring runs of `width` bytes. */
HOT_INLINE void sort_pass(const struct sort_order *order, size_t size, struct sort_run from,
                          char *to, size_t width) {
    while (from.begin != from.end) {
        const size_t rest = sort_run_bytes(from);
        const char *middle = from.begin + (rest < width ? rest : width);
        const char *end = from.begin + (rest < 2 * width ? rest : 2 * width);
        const struct sort_run left = {from.begin, middle}, right = {middle, end};
        if (width >= SORT_SHORTEST_CHECKED_RUN * size && middle != end &&
            !sort_after_mask(order, middle - size, middle))
            sort_concatenate(left, right, to);
        else
            sort_merge_sized(order, size, left, right, to);
        to += end - from.begin;
        from.begin = end;
    }
}

HOT_INLINE void sort_block_sized(const struct sort_order *order, size_t size, char *items,
                                 char *scratch, size_t count, bool into_scratch) {
    const size_t bytes = count * size;
    char *from = scratch, *to = items;
    sort_pairs(order, size, items, scratch, count);
    for (size_t width = 2 * size; width < bytes; width *= 2) {
        sort_pass(order, size, (struct sort_run){from, from + bytes}, to, width);
        char *merged = to;
        to = from;
        from = merged;
    }
    if ((from == scratch) != into_scratch)
        memcpy(to, from, bytes);
}

/* With the size a constant, moving an item is a load and a store rather than a call. */
#define SORT_DEFINE_KERNEL(name, item_size)                                                        \
    static void sort_block_##name(const struct sort_order *order, char *items, char *scratch,      \
                                  size_t count, bool into_scratch) {                               \
        sort_block_sized(order, item_size, items, scratch, count, into_scratch);                   \
    }                                                                                              \
    static void sort_merge_##name(const struct sort_order *order, struct sort_run left,            \
                                  struct sort_run right, char *out) {                              \
        sort_merge_sized(order, item_size, left, right, out);                                      \
    }

SORT_DEFINE_KERNEL(4, 4)
SORT_DEFINE_KERNEL(8, 8)
SORT_DEFINE_KERNEL(12, 12)
SORT_DEFINE_KERNEL(16, 16)
SORT_DEFINE_KERNEL(any, order->size)

struct sort_kernel sort_kernel_for(size_t size) {
    switch (size) {
    case 4:
        return (struct sort_kernel){sort_block_4, sort_merge_4};
    case 8:
        return (struct sort_kernel){sort_block_8, sort_merge_8};
    case 12:
        return (struct sort_kernel){sort_block_12, sort_merge_12};
    case 16:
        return (struct sort_kernel){sort_block_16, sort_merge_16};
    default:
        return (struct sort_kernel){sort_block_any, sort_merge_any};
    }
}
