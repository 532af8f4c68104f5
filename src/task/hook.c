#include "task/hook.h"

struct hook **hook_index_find(struct hook **root, bobbin_callback fn, const void *arg) {
    const uint64_t odd = UINT64_C(0x9E3779B97F4A7C15);
    uint64_t hash = ((uint64_t)(uintptr_t)fn * odd + (uintptr_t)arg) * odd;
    struct hook **place = root;
    for (; *place && ((*place)->fn != fn || (*place)->arg != arg); hash <<= 1)
        place = &(*place)->children[hash >> 63];
    return place;
}

/* Puts `hook` where *place is, with the same children. */
static void hook_replace(struct hook **place, struct hook *hook) {
    for (size_t side = 0; side < 2; side++)
        hook->children[side] = *place ? (*place)->children[side] : NULL;
    *place = hook;
}

void hook_index_add(struct hook **root, struct hook *hook) {
    struct hook **place = hook_index_find(root, hook->fn, hook->arg);
    hook->older_twin = *place;
    hook_replace(place, hook);
}

/* Any leaf below a node shares the hash bits that lead to the node, so it can take its place. */
void hook_index_remove(struct hook **place) {
    struct hook *successor = (*place)->older_twin;
    if (!successor) {
        struct hook **leaf = place;
        while ((*leaf)->children[0] || (*leaf)->children[1])
            leaf = &(*leaf)->children[(*leaf)->children[0] == NULL];
        successor = *leaf;
        *leaf = NULL;
    }
    if (*place)
        hook_replace(place, successor);
}

void hook_index_free(struct hook *root) {
    while (root) {
        struct hook *hook = root;
        hook_index_remove(&root);
        store_give(hook, STORE_CELL);
    }
}

bool hook_index_has_call(const struct hook *root) {
    for (const struct hook *twin = root; twin; twin = twin->older_twin)
        if (load_relaxed(&twin->called_by))
            return true;
    return root &&
           (hook_index_has_call(root->children[0]) || hook_index_has_call(root->children[1]));
}
