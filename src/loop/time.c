/* A loop's clocks, for any thread. */
#include "coroutine/state.h"

bobbin_time bobbin_loop_time(const bobbin_loop *loop) {
    if (loop)
        return clocks_read(&loop->clocks);
    fail_call(NULL, BOBBIN_INVALID, "bobbin_loop_time", "the loop is NULL");
    return (bobbin_time){0};
}

/* The mail only has to wake the loop thread. */
static void scale_mail_arrives(struct loop_message *message) {
    exchange(&CONTAINER_OF(message, bobbin_loop, scale_mail)->scale_mail_is_sent, 0);
}

int bobbin_loop_set_time_scale(bobbin_loop *loop, double scale) {
    if (!loop || !(scale >= 0 && scale < NEVER))
        return fail_call(loop ? loop->pool : NULL, BOBBIN_INVALID, "bobbin_loop_set_time_scale",
                         loop ? "the scale must be finite, and 0 or more" : "the loop is NULL");
    clocks_set_scale(&loop->clocks, scale);
    if (!loop_is_mine(loop) && !exchange(&loop->scale_mail_is_sent, 1)) {
        loop->scale_mail.receive = scale_mail_arrives;
        loop_send_message(loop, &loop->scale_mail);
    }
    return BOBBIN_OK;
}
