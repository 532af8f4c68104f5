#include "fiber/fiber.h"

bool exceptions_hand_over(struct fiber *from, struct fiber *to, bool answer) {
    struct exception_state *state = thread_exceptions;
    const struct exception_state own = *state;
    *state = (struct exception_state){0};
#ifdef SANITIZED_FIBERS
    answer = sanitizer_swap(from, to, answer);
#else
    answer = bobbin_machine_swap(&from->machine, &to->machine, answer);
#endif
    *state = own;
    return answer;
}

int exceptions_hand_over_int(struct fiber *from, struct fiber *to, bool answer) {
    return exceptions_hand_over(from, to, answer);
}
