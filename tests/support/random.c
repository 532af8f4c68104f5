/* SplitMix64 (Steele, Lea and Flood, 2014): neighbouring seeds give unrelated streams. */
#include "support/random.h"

#include "support/scale.h"

#include <inttypes.h>
#include <stdio.h>

uint64_t random_seed(void) {
    const uint64_t seed = setting("BOBBIN_TEST_SEED", 1);
    printf("[   SEED   ] BOBBIN_TEST_SEED=%" PRIu64 "\n", seed);
    return seed;
}

uint64_t random_next(struct random *random) {
    random->state += UINT64_C(0x9e3779b97f4a7c15);
    uint64_t bits = random->state;
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

size_t random_below(struct random *random, size_t limit) {
    return limit ? (size_t)(random_next(random) % limit) : 0;
}

bool random_one_in(struct random *random, size_t odds) {
    return random_below(random, odds) == 0;
}
