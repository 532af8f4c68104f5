/* What tests need from the operating system, beyond the library's own os/os.h. */
#ifndef TESTS_SUPPORT_SYSTEM_H
#define TESTS_SUPPORT_SYSTEM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

/* Sleeps for a few microseconds. */
void nap(void);
/* Whether any thread but the caller is running or ready to. */
bool another_thread_is_running(void);
void name_this_thread(const char *name);
/* A clock of the calling thread's CPU time, which any thread may read while that thread lives. */
intptr_t own_cpu_clock(void);
int64_t cpu_clock_ns(intptr_t clock);

enum page_state { PAGE_UNMAPPED, PAGE_ABSENT, PAGE_RESIDENT };
enum page_state state_of_page(const char *address);

/* `value` is UTF-8. NULL removes the variable. */
void set_environment(const char *name, const char *value);
/* Creates an empty folder. Its path lasts until the next call. */
const char *make_temporary_folder(void);
/* A stream on which every write fails. */
FILE *open_unwritable_stream(void);
/* As tmpfile(). */
FILE *open_temporary_file(void);
/* Closes a readable file, and returns all of it. The caller frees that. */
char *close_and_read(FILE *stream);

/* cmocka answers a crash by jumping to the test's stack, which is wrong from any other thread or
 * stack, and hides a sanitizer's report. So each test gets the original handlers back. */
void crash_handlers_save(void);
void crash_handlers_restore(void);

/* For the files that implement another_thread_is_running. It reads Linux's /proc, where `process`
 * is a number or "self". */
bool several_threads_are_running(const char *process);

#endif
