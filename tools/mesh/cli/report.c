/* The figures as text or JSON, and the lines about failures and notes. */
#include "mesh/cli/report.h"

#include "common/escape.h"
#include "common/interrupt.h"
#include "common/message.h"
#include "common/stream.h"

#include <inttypes.h>
#include <unistd.h>

/* JSON gets every digit, and people get nine. */
static void print_number(FILE *out, double value, bool json) {
    char text[NUMBER_ROOM + 1];
    if (!json) {
        snprintf(text, sizeof text, "%.9g", value);
        value = strtod(text, NULL);
    }
    *print_double(text, value + 0.0) = '\0';
    fputs(isfinite(value) ? text : json ? "null" : "too large", out);
}

static void print_corner(FILE *out, const struct figures *figures, vec3 corner, bool json) {
    if (figures->vertices == 0) {
        fputs(json ? "null" : "none", out);
        return;
    }
    for (int axis = 0; axis < 3; axis++) {
        fputs(json ? (axis ? "," : "[") : (axis ? " " : ""), out);
        print_number(out, corner.at[axis], json);
    }
    fputs(json ? "]" : "", out);
}

static void print_soundness(FILE *out, const struct soundness *soundness, bool json) {
    const struct {
        const char *key;
        size_t count;
    } counts[] = {{"open_edges", soundness->open_edges},
                  {"nonmanifold_edges", soundness->nonmanifold_edges},
                  {"flipped_edges", soundness->flipped_edges},
                  {"degenerate_faces", soundness->degenerate_faces},
                  {"parts", soundness->parts}};
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++)
        fprintf(out, json ? ",\"%s\":%zu" : "\n  %-18s %zu", counts[i].key, counts[i].count);
    if (json)
        fprintf(out, ",\"watertight\":%s,\"volume\":", soundness->watertight ? "true" : "false");
    else
        fprintf(out, "\n  %-18s %s\n  %-18s ", "watertight", soundness->watertight ? "yes" : "no",
                "volume");
    if (isnan(soundness->volume) && !json)
        fputs("none", out);
    else
        print_number(out, soundness->volume, json);
}

enum { NOTE_LINE_SIZE = PATH_MAX + sizeof(struct note) + 32 };

/* False if the file has no note of that kind. */
static bool word_note(char line[NOTE_LINE_SIZE], const struct file_task *task,
                      enum note_kind kind) {
    static const char *const headings[NOTE_KINDS] = {[NOTE_IGNORED] = "ignored",
                                                     [NOTE_OVERRIDDEN] = "overridden",
                                                     [NOTE_UNTRANSFORMED] = "not transformed",
                                                     [NOTE_LOST] = "not in ",
                                                     [NOTE_MISSING] = "missing",
                                                     [NOTE_NOT_COPIED] = "not copied"};
    const char *list = task->work.notes[kind].text, *output = task->entry->output;
    snprintf(line, NOTE_LINE_SIZE, "%s%s: %s", headings[kind],
             kind != NOTE_LOST ? ""
             : output          ? output
                               : "the figures",
             list);
    return *list;
}

static void print_json_notes(FILE *out, const struct file_task *task) {
    bool any = false;
    char line[NOTE_LINE_SIZE];
    for (enum note_kind kind = 0; kind < NOTE_KINDS; kind++)
        if (word_note(line, task, kind)) {
            fputs(any ? "," : ",\"notes\":[", out);
            escape_json(out, line);
            any = true;
        }
    fputs(any ? "]" : "", out);
}

static void print_json(FILE *out, const struct file_task *task) {
    const struct figures *figures = &task->figures;
    fputs("{\"file\":", out);
    escape_json(out, task->entry->input);
    fprintf(out, ",\"format\":\"%s\",\"vertices\":%zu,\"faces\":%zu,\"triangles\":%zu,\"min\":",
            task->format, figures->vertices, figures->faces, figures->triangles);
    print_corner(out, figures, figures->bounds.min, true);
    fputs(",\"max\":", out);
    print_corner(out, figures, figures->bounds.max, true);
    fputs(",\"area\":", out);
    print_number(out, figures->area, true);
    if (task->settings->check)
        print_soundness(out, &task->soundness, true);
    print_json_notes(out, task);
    fputs("}\n", out);
}

static void print_text(FILE *out, const struct file_task *task) {
    const struct figures *figures = &task->figures;
    escape_terminal(out, task->entry->input);
    fprintf(out, "\n  format     %s\n  vertices   %zu\n  faces      %zu\n  triangles  %zu",
            task->format, figures->vertices, figures->faces, figures->triangles);
    fputs("\n  min        ", out);
    print_corner(out, figures, figures->bounds.min, false);
    fputs("\n  max        ", out);
    print_corner(out, figures, figures->bounds.max, false);
    fputs("\n  area       ", out);
    print_number(out, figures->area, false);
    if (task->settings->check)
        print_soundness(out, &task->soundness, false);
    fputc('\n', out);
}

/* Under any name, such as /dev/stdout. */
static bool is_standard_output(const char *path) {
    struct stat named, standard;
    if (!path || strcmp(path, "-") == 0)
        return path != NULL;
    return stat(path, &named) == 0 && fstat(STDOUT_FILENO, &standard) == 0 &&
           !S_ISCHR(named.st_mode) && named.st_dev == standard.st_dev &&
           named.st_ino == standard.st_ino;
}

static void print_json_failure(const char *file, uint64_t line, const char *cause) {
    message_clear_status();
    fputs("{\"file\":", stderr);
    escape_json(stderr, file);
    if (line > 0)
        fprintf(stderr, ",\"line\":%" PRIu64, line);
    fputs(",\"error\":", stderr);
    escape_json(stderr, cause);
    fputs("}\n", stderr);
    fflush(stderr);
}

static void report_failure(const struct file_task *task, int status) {
    const char *file = task->entry->input;
    const char *cause = status == MESH_REFUSED ? task->work.fault.cause : bobbin_strerror(status);
    uint64_t line = status == MESH_REFUSED ? task->work.fault.line : 0;
    if (task->settings->json)
        print_json_failure(file, line, cause);
    else if (line > 0)
        message_line("%s:%" PRIu64 ": %s", file, line, cause);
    else
        message_line("%s: %s", file, cause);
}

void report_outcome(const struct file_task *task, int status) {
    if (status) {
        if (!interrupt_seen())
            report_failure(task, status);
        return;
    }
    char line[NOTE_LINE_SIZE];
    for (enum note_kind kind = 0; kind < NOTE_KINDS && !task->settings->json; kind++)
        if (word_note(line, task, kind))
            message_line("%s: note: %s", task->entry->input, line);
    message_clear_status();
    FILE *out = is_standard_output(task->entry->output) ? stderr : stdout;
    (task->settings->json ? print_json : print_text)(out, task);
    stream_flush_stdout();
}

void report_passed_over(size_t count, bool json) {
    if (count == 0)
        return;
    char text[128];
    snprintf(text, sizeof text, "passed over %zu file%s not named .obj, .stl or .ply", count,
             count == 1 ? "" : "s");
    if (json)
        message_line("{\"notes\":[\"%s\"]}", text);
    else
        message_error("note: %s", text);
}
