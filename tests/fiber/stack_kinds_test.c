/* What holds for every kind of stack. Overflows are tested with each system's own means. */
#include "fiber/stack_kinds.h"
#include "os/os.h"
#include "support/test.h"

static OUT_OF_LINE NO_ADDRESS_SANITIZER int fill_most_of_the_stack(void) {
    volatile char frame[STACK_OF_ANY_KIND / 8 * 7];
    for (size_t i = sizeof frame; i > 0; i -= 1024)
        frame[i - 1] = 1;
    return frame[1023];
}

static bobbin_result give_whether_a_deep_page_comes_with_its_use(void *unused) {
    (void)unused;
    const char *deep = (const char *)FRAME_ADDRESS() - (size_t)STACK_OF_ANY_KIND / 4 * 3;
    deep -= (uintptr_t)deep % os_page_size();
    const bool was_absent = state_of_page(deep) == PAGE_ABSENT;
    fill_most_of_the_stack();
    return bobbin_ok_int(was_absent && state_of_page(deep) == PAGE_RESIDENT);
}

TEST(every_kind_of_stack_takes_memory_only_as_it_grows) {
    for (enum stack_kind kind = 0; kind < STACK_KINDS; kind++)
        assert_value(run_on_stack(kind, give_whether_a_deep_page_comes_with_its_use, NULL), true);
}
