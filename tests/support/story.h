/* What happened, in order, as words with spaces between. Any thread or stack may add to it. */
#ifndef TESTS_SUPPORT_STORY_H
#define TESTS_SUPPORT_STORY_H

#include "os/compiler.h"

#ifdef _WIN32
#include <io.h> /* which has a tell of its own */
#define tell story_tell
#endif

PRINTF_LIKE(1, 2) void tell(const char *format, ...);
/* The word, then the world's frame number: "a3". Loop thread. */
void tell_frame(const char *word);
/* "ok", "cancelled", "invalid" and so on, or a user's code in digits. */
void tell_status(int status);
void story_clear(void);

/* Checks what was told since the last check. */
#define assert_story(expected) check_story(expected, __FILE__, __LINE__)
void check_story(const char *expected, const char *file, int line);

#endif
