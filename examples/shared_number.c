/* Two threads change one number. It lives inside a guard, so only the lock leads to it. */
#include "check.h"
#include "system.h"

#include <bobbin.h>

static void add(bobbin_guard *balance, int amount) {
    int *number = bobbin_lock(balance);
    *number += amount;
    bobbin_unlock(balance);
}

static void *deposit(void *balance) {
    add(balance, 1);
    return NULL;
}

static void *withdraw(void *balance) {
    add(balance, -1000);
    return NULL;
}

int main(void) {
    bobbin_pool *pool = bobbin_pool_create(NULL);
    bobbin_guard *balance = bobbin_guard_create(pool, &(int){50}, sizeof(int));
    CHECK(pool && balance);

    struct thread first, second;
    CHECK(thread_start(&first, deposit, balance));
    CHECK(thread_start(&second, withdraw, balance));
    thread_join(&first);
    thread_join(&second);

    const int *number = bobbin_lock(balance);
    printf("the balance is %d\n", *number);
    CHECK(*number == -949);
    bobbin_unlock(balance);

    bobbin_guard_destroy(balance);
    bobbin_pool_destroy(pool);
    return 0;
}
