/* A queue of caught reports, and a way to read what goes to stderr. */
#include "support/test.h"

#include <unistd.h>

enum { MOST_REPORTS = 64, NAPS_FOR_A_REPORT = 100000 };

struct caught {
    int status;
    char message[512];
};

static pthread_mutex_t reports_mutex = PTHREAD_MUTEX_INITIALIZER;
static struct caught reports[MOST_REPORTS];
static struct latch reports_caught;
static unsigned reports_taken;

static FILE *capture_file;
static int real_stderr;

void reports_catch(void *user, int status, const char *message) {
    (void)user;
    pthread_mutex_lock(&reports_mutex);
    const unsigned count = latch_count(&reports_caught);
    if (count - reports_taken == MOST_REPORTS) {
        fprintf(stderr, "too many reports, such as: %s\n", message);
        abort();
    }
    struct caught *report = &reports[count % MOST_REPORTS];
    report->status = status;
    snprintf(report->message, sizeof report->message, "%s", message);
    latch_raise(&reports_caught);
    pthread_mutex_unlock(&reports_mutex);
}

bool report_is_waiting(void) {
    return latch_count(&reports_caught) != reports_taken;
}

static struct caught take_report(const char *text, const char *file, int line) {
    if (!report_is_waiting())
        fail_at(file, line, "no report, expected one with \"%s\"", text);
    pthread_mutex_lock(&reports_mutex);
    const struct caught report = reports[reports_taken++ % MOST_REPORTS];
    pthread_mutex_unlock(&reports_mutex);
    return report;
}

void check_report(int status, const char *text, const char *file, int line) {
    for (int naps = 0; naps < NAPS_FOR_A_REPORT && !report_is_waiting(); naps++)
        nap();
    const struct caught report = take_report(text, file, line);
    if ((status != ANY_STATUS && report.status != status) || !strstr(report.message, text))
        fail_at(file, line, "report %d \"%s\", expected %d with \"%s\"", report.status,
                report.message, status, text);
}

void check_no_reports(const char *file, int line) {
    if (!report_is_waiting())
        return;
    const struct caught report = take_report("", file, line);
    fail_at(file, line, "unexpected report %d \"%s\"", report.status, report.message);
}

/* Whether the message reads "<function>: <cause>", for the function that `call` begins with. */
static bool names_the_call(const char *message, const char *call) {
    call += strspn(call, "(!");
    const size_t length = strcspn(call, "(");
    return strncmp(message, call, length) == 0 && strncmp(message + length, ": ", 2) == 0 &&
           strlen(message) > length + 3;
}

void check_misuse(const char *call, int status, const char *file, int line) {
    const struct caught report = take_report(call, file, line);
    if (report.status != status || !names_the_call(report.message, call))
        fail_at(file, line, "report %d \"%s\", expected %d from %s", report.status, report.message,
                status, call);
    check_no_reports(file, line);
}

void check_refused(bobbin_task task, int status, const char *file, int line) {
    check_status(bobbin_peek(task).status, status, file, line);
    check_status(bobbin_await(task).status, status, file, line);
}

void stderr_capture(void) {
    capture_file = open_temporary_file();
    assert_non_null(capture_file);
    real_stderr = dup(STDERR_FILENO);
    dup2(fileno(capture_file), STDERR_FILENO);
}

const char *stderr_captured(void) {
    static char text[4096];
    dup2(real_stderr, STDERR_FILENO);
    close(real_stderr);
    rewind(capture_file);
    text[fread(text, 1, sizeof text - 1, capture_file)] = '\0';
    fclose(capture_file);
    return text;
}

void check_stderr_misuse(bool held, const char *condition, const char *file, int line) {
    static const char prefix[] = "bobbin: ";
    const char *text = stderr_captured();
    const char *line_end = strchr(text, '\n');
    if (!held || !line_end || line_end[1] || strncmp(text, prefix, strlen(prefix)) != 0 ||
        !names_the_call(text + strlen(prefix), condition))
        fail_at(file, line, "%s is %s, and stderr has \"%s\"", condition, held ? "true" : "false",
                text);
}
