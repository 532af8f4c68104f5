/* A generator turns a recursive walk into an iterator. It needs no pool and no loop. */
#include "check.h"

#include <bobbin.h>

struct node {
    int key;
    const struct node *left, *right;
};

static void visit(const struct node *node) {
    if (!node)
        return;
    visit(node->left);
    bobbin_generator_yield((bobbin_value){.i = node->key});
    visit(node->right);
}

static bobbin_result keys_in_order(void *root) {
    visit(root);
    return bobbin_ok();
}

int main(void) {
    const struct node one = {1, NULL, NULL}, three = {3, NULL, NULL}, five = {5, NULL, NULL};
    const struct node two = {2, &one, &three};
    struct node root = {4, &two, &five};
    int64_t digits = 0;

    bobbin_generator *keys = bobbin_generator_create(keys_in_order, &root, 0);
    CHECK(keys);
    for (bobbin_value key; bobbin_generator_next(keys, &key);)
        digits = 10 * digits + key.i;
    const bobbin_result result = bobbin_generator_destroy(keys);
    CHECK(result.status == BOBBIN_OK);

    printf("%d\n", (int)digits);
    CHECK(digits == 12345);
    return 0;
}
