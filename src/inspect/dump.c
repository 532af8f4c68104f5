/* Prints a snapshot, one line for each task. Numbers never go through the locale. */
#include "base/spin.h"
#include "coroutine/state.h"
#include "group/group.h"
#include "inspect/peek.h"
#include "inspect/snapshot.h"
#include "inspect/text.h"
#include "job/parts.h"
#include "sched/idle.h"
#include "sync/wait_target.h"
#include "task/permit.h"
#include "task/timers.h"

#include <bobbin/inspect.h>
#include <errno.h>
#include <inttypes.h>

enum { DEEPEST_INDENT = 32, DEEPEST_PART = 64, STREAM_TRIES = 1000 };

static const char *plural(uint64_t count) {
    return count == 1 ? "" : "s";
}

/* A spawned job's record has no function, and one that is being ended has a link in its place. */
static uintptr_t entry_function(const struct snapshot_entry *entry) {
    return entry->copy.kind <= KIND_COROUTINE ? (uintptr_t)entry->copy.fn : 0;
}

static void dump_title(FILE *out, const struct snapshot_entry *entry) {

    fprintf(out, "#%zu %s%s", entry->number, entry->copy.traits & TRAIT_BLOCKING ? "blocking " : "",
            task_kind_name((enum task_kind)entry->copy.kind));
    if (entry->has_name) {
        putc(' ', out);
        text_quote(out, entry->name);
    }
}

static void dump_reference(FILE *out, const struct snapshot *snapshot, const struct task *record) {
    const struct snapshot_entry *entry = snapshot_find(snapshot, record);
    struct slab slab;
    if (entry && entry->number)
        dump_title(out, entry);
    else if (peek_bytes(&slab, slab_of(record), sizeof slab) && slab.context != snapshot->pool)
        fputs("a task of another pool", out);
    else
        fputs("a task that has ended", out);
}

static void dump_inputs(FILE *out, const struct snapshot *snapshot,
                        const struct snapshot_entry *entry) {
    const enum task_kind kind = (enum task_kind)entry->copy.kind;
    fputs(kind == KIND_JOB || kind == KIND_COROUTINE ? "starts after " : "waits for ", out);
    for (size_t index = 0; index < entry->input_count && index < SHOWN_INPUTS; index++) {
        fputs(index ? ", " : "", out);
        dump_reference(out, snapshot, entry->inputs[index]);
    }
    if (entry->input_count > SHOWN_INPUTS)
        fprintf(out, " and %zu more", entry->input_count - SHOWN_INPUTS);
}

static void dump_holder(FILE *out, const struct snapshot *snapshot,
                        const struct wait_target *guard) {
    fputs(guard->owner ? ", held by " : "", out);
    if (guard->holder)
        dump_reference(out, snapshot, guard->holder);
    else if (guard->owner)
        fputs(guard->owner == (uintptr_t)&thread_loops ? "this thread"
                                                       : "another thread, outside a task",
              out);
}

/* `waits_for` is the live field of a task or a thread: a guard or a channel may be read only
 * through that, since a copy of the pointer could be out of date. */
static void dump_wait(FILE *out, const struct snapshot *snapshot, const atomic_ptr *waits_for) {
    static const char *const verbs[WAIT_KIND_MASK + 1] = {
        [WAITS_FOR_GUARD] = "waits for a guard",
        [WAITS_FOR_SEND] = "waits to send on a channel",
        [WAITS_FOR_RECEIVE] = "waits to receive from a channel",
        [WAITS_FOR_SELECT] = "waits in a select"};
    const void *task = load_acquire(waits_for);
    struct wait_target target;
    char name[SHOWN_NAME_SIZE];
    if (task && !((uintptr_t)task & WAIT_KIND_MASK)) {
        fputs("awaits ", out);
        dump_reference(out, snapshot, task);
        return;
    }
    if (!wait_target_read(waits_for, &target)) {
        fputs("running", out);
        return;
    }
    fputs(verbs[target.kind], out);
    if (target.name && peek_text(name, target.name, sizeof name)) {
        putc(' ', out);
        text_quote(out, name);
    } else if (target.object) {
        fprintf(out, " at 0x%" PRIxPTR, (uintptr_t)target.object);
    }
    dump_holder(out, snapshot, &target);
}

static void dump_waiting_threads(FILE *out, const struct snapshot *snapshot) {
    const struct scheduler *scheduler = &snapshot->pool->scheduler;
    const uint32_t made = load_acquire(&scheduler->states_made);
    for (uint32_t index = 0; index < made; index++) {
        const struct thread_state *thread = registry_at(scheduler, index);
        if (!load_acquire(&thread->waits_for))
            continue;
        fprintf(out, "thread %" PRIu32 ": ", load_relaxed(&thread->waiting_thread_id));
        dump_wait(out, snapshot, &thread->waits_for);
        putc('\n', out);
    }
}

static bool dump_waits_for_permit(const struct task *task) {
    struct task_extras extras;
    struct permit permit;
    return (task->traits & TRAIT_LIMITED) &&
           peek_bytes(&extras, task_extras(task), sizeof extras) &&
           peek_bytes(&permit, extras.permit, sizeof permit) && permit.stage == PERMIT_QUEUED;
}

static void dump_time_left(FILE *out, const struct snapshot_entry *entry) {
    if (!(entry->left < 1e15)) {
        fputs("waits for ever", out);
        return;
    }
    const uint64_t thousandths = entry->left > 0 ? (uint64_t)(entry->left * 1e3 + 0.5) : 0;
    fprintf(out, "waits another %" PRIu64, thousandths / 1000);
    if (thousandths % 1000)
        fprintf(out, ".%03u", (unsigned)(thousandths % 1000));
    fprintf(out, " %s", entry->unit);
}

static void dump_group(FILE *out, const struct snapshot_entry *group) {
    fputs(load_relaxed(&group->copy.group.members) & MEMBERS_CLOSED ? "closed" : "open", out);
    if (group->spawned > 0)
        fprintf(out, ", %" PRId64 " spawned job%s", group->spawned,
                plural((uint64_t)group->spawned));
}

static bool dump_is_delayed(const struct task *job) {
    struct task_extras extras;
    struct timer delay;
    return (job->traits & TRAIT_DELAYED) && peek_bytes(&extras, task_extras(job), sizeof extras) &&
           peek_bytes(&delay, extras.delay, sizeof delay) && timer_is_running(&delay);
}

/* For a task that waits for no other, and has no more to tell than its phase. */
static const char *dump_phase(const struct task *task, enum phase phase) {
    switch ((enum task_kind)task->kind) {
    case KIND_JOB:
        return phase == PHASE_RUNNING ? "running" : dump_is_delayed(task) ? "delayed" : "queued";
    case KIND_COROUTINE:
        return phase == PHASE_RUNNING ? "on another thread's loop" : "posted";
    case KIND_PROMISE:
        return phase == PHASE_WAITING ? "unresolved" : "ending";
    default:
        return "ending";
    }
}

/* Names the nodes of a graph's run that are running now. The threads may be changing their lists.
 */
static void dump_running_parts(FILE *out, const struct scheduler *scheduler,
                               const struct task *job) {
    const char *separator = "running ";
    const uint32_t made = load_acquire(&scheduler->states_made);
    for (uint32_t index = 0; index < made; index++) {
        const struct task_thread *thread = (struct task_thread *)registry_at(scheduler, index);
        struct running_part part = {.outer = load_acquire(&thread->running_part)};
        for (int depth = 0;
             depth < DEEPEST_PART && part.outer && peek_bytes(&part, part.outer, sizeof part);
             depth++) {
            const char *name;
            char text[SHOWN_NAME_SIZE];
            const void *name_at = load_relaxed(&part.name_at);
            if (part.job != job || !name_at || !peek_bytes(&name, name_at, sizeof name) || !name ||
                !peek_text(text, name, sizeof text))
                continue;
            fputs(separator, out);
            text_quote(out, text);
            separator = ", ";
        }
    }
    fputs(separator[0] == ',' ? "" : "running", out);
}

static void dump_line(FILE *out, const struct snapshot *snapshot,
                      const struct snapshot_entry *entry) {
    const struct task *task = &entry->copy;
    const uint64_t state = load_relaxed(&task->state);
    const void *waits_for = load_relaxed(&task->waits_for);
    const uint32_t age = entry_age_ms(snapshot, entry);
    fprintf(out, "%*s", 2 * (entry->depth < DEEPEST_INDENT ? (int)entry->depth : DEEPEST_INDENT),
            "");
    dump_title(out, entry);
    if (!entry->has_name && entry_function(entry))
        fprintf(out, ", function 0x%" PRIxPTR, entry_function(entry));
    if (task->created_ms)
        fprintf(out, ", %u.%02u s old", (unsigned)age / 1000, (unsigned)age % 1000 / 10);
    if (state & STATE_CANCELLED)
        fputs(state & STATE_TIMED_OUT ? ", timed out" : ", cancelled", out);
    fputs(entry->is_shielded ? ", shielded: " : ": ", out);
    const bool has_parts = (task->traits & TRAIT_HAS_PARTS) && state_phase(state) == PHASE_RUNNING;
    if (has_parts) {
        dump_running_parts(out, &snapshot->pool->scheduler, entry->record);
        fputs(waits_for ? "; one " : "", out);
    }
    if (task->kind == KIND_GROUP)
        dump_group(out, entry);
    else if (entry->input_count)
        dump_inputs(out, snapshot, entry);
    else if (dump_waits_for_permit(task))
        fputs("waits for a permit", out);
    else if (waits_for && task->kind == KIND_COROUTINE &&
             (load_relaxed(&task->wait_note) & WAIT_NOTE_STOPPING))
        fputs("stopping once its children have ended", out);
    else if (waits_for && !entry->is_stopping)
        dump_wait(out, snapshot, &entry->record->waits_for);
    else if (entry->unit)
        dump_time_left(out, entry);
    else if (!has_parts)
        fputs(entry->doing ? entry->doing : dump_phase(task, state_phase(state)), out);
    putc('\n', out);
}

static void dump_threads(FILE *out, const bobbin_pool *pool) {
    const uint64_t counts = load_relaxed(&pool->scheduler.worker_counts);
    const uint32_t threads = counts_threads(counts);
    fprintf(out, "%u thread%s for %u worker%s: %u active, %u in a wait, %u idle", threads,
            plural(threads), pool->scheduler.workers, plural(pool->scheduler.workers),
            counts_active(counts), threads - counts_active(counts) - counts_idle(counts),
            counts_idle(counts));
    struct blocking_pool blocking;
    if (peek_bytes(&blocking, &pool->blocking, sizeof blocking) && blocking.threads)
        fprintf(out, "; %u for blocking jobs: %u idle", blocking.threads, blocking.idle);
    putc('\n', out);
}

/* The thread that holds the stream's lock may be the one that hangs. */
static bool dump_lock_stream(FILE *out) {
    for (int tries = 0; tries < STREAM_TRIES; tries++) {
        if (os_stream_try_lock(out))
            return true;
        sleep_for(1e-3);
    }
    return false;
}

static int dump_snapshot(FILE *out, struct snapshot *snapshot) {
    snapshot_add_own_loops(snapshot);
    snapshot_arrange(snapshot);
    /* A report could wait for the same stream. */
    if (!dump_lock_stream(out))
        return BOBBIN_TIMED_OUT;
    dump_threads(out, snapshot->pool);
    fprintf(out, "%zu live task%s\n", snapshot->lines, plural(snapshot->lines));
    for (const struct snapshot_entry *line = snapshot->first_line; line; line = line->next_line)
        dump_line(out, snapshot, line);
    dump_waiting_threads(out, snapshot);
    const int status = text_flush(snapshot->pool, out, "bobbin_dump");
    os_stream_unlock(out);
    return status;
}

int bobbin_dump(bobbin_pool *pool, FILE *out) {
    if (!pool)
        return fail_call(NULL, BOBBIN_INVALID, "bobbin_dump", "the pool is NULL");
    /* Under a debugger, the program goes on from where it was stopped. */
    const int saved_errno = errno;
    struct snapshot snapshot;
    if (!snapshot_take(&snapshot, pool))
        return fail_no_memory(pool, "bobbin_dump");
    const int status = dump_snapshot(out ? out : stderr, &snapshot);
    snapshot_destroy(&snapshot);
    errno = saved_errno;
    return status;
}
