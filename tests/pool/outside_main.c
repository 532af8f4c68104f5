/* A program that links the static library uses a pool in its constructor and in its destructor. */
#include <bobbin.h>
#include <stdlib.h>

static bobbin_result succeed(void *unused) {
    (void)unused;
    return bobbin_ok();
}

static void use_a_pool(void) {
    bobbin_pool *pool = bobbin_pool_create(NULL);
    if (!pool || bobbin_await(bobbin_submit(pool, succeed, NULL, NULL)).status != BOBBIN_OK)
        abort();
    bobbin_pool_destroy(pool);
}

__attribute__((constructor)) static void before_main(void) {
    use_a_pool();
}

__attribute__((destructor)) static void after_main(void) {
    use_a_pool();
}

int main(void) {
    use_a_pool();
    return EXIT_SUCCESS;
}
