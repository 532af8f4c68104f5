#include "depend/cycles.h"

#include "group/ancestors.h"

enum { MOST_ANCESTORS_VISITED = 32 };

bool cycles_is_in_followed_group(const struct task *task) {
    /* Pairs with itself: of two tasks that complete a cycle together, one sees the other's mark. */
    fence_full();
    struct ancestor_iterator ancestors = {task_parent(task), false};
    for (unsigned visited = 0; ancestors.at && visited < MOST_ANCESTORS_VISITED &&
                               !(load_relaxed(&ancestors.at->marks) & GROUP_IS_FOLLOWED);
         visited++)
        ancestors_step(&ancestors);
    ancestors_end(&ancestors);
    return ancestors.at != NULL;
}
