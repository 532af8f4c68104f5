/* Writes messages and the status line. One lock keeps them apart. */
#include "common/message.h"

#include "common/escape.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#define ERASE_TO_END "\033[K"

static char command[32] = "bobbin";
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool status_shown;

void message_set_subcommand(const char *name) {
    snprintf(command, sizeof command, "bobbin %s", name);
}

const char *message_command(void) {
    return command;
}

void message_show_status(const char *text) {
    pthread_mutex_lock(&lock);
    fprintf(stderr, "\r%s" ERASE_TO_END, text);
    status_shown = true;
    fflush(stderr);
    pthread_mutex_unlock(&lock);
}

static void clear_status_locked(void) {
    if (status_shown)
        fputs("\r" ERASE_TO_END, stderr);
    status_shown = false;
}

void message_clear_status(void) {
    pthread_mutex_lock(&lock);
    clear_status_locked();
    fflush(stderr);
    pthread_mutex_unlock(&lock);
}

PRINTF_LIKE(2, 0) static void write_line(const char *prefix, const char *format, va_list list) {
    char *text;
    if (vasprintf(&text, format, list) < 0)
        text = NULL;
    pthread_mutex_lock(&lock);
    clear_status_locked();
    if (prefix)
        fprintf(stderr, "%s: ", prefix);
    escape_terminal(stderr, text ? text : "out of memory");
    fputc('\n', stderr);
    fflush(stderr);
    pthread_mutex_unlock(&lock);
    free(text);
}

void message_error_list(const char *format, va_list arguments) {
    write_line(command, format, arguments);
}

void message_error(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    write_line(command, format, arguments);
    va_end(arguments);
}

void message_line(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    write_line(NULL, format, arguments);
    va_end(arguments);
}
