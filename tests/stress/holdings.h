/* Counts what the program holds, so that a leak shows in any build. The linker sends the calls
 * that take and give back memory through here. */
#ifndef TESTS_STRESS_HOLDINGS_H
#define TESTS_STRESS_HOLDINGS_H

struct holdings {
    long blocks, mapped_bytes, descriptors;
};

struct holdings holdings_now(void);

#endif
