/* Merges each vertex into the first earlier one that was kept and lies within a distance.
 * Kept vertices sit in a hash table by grid cell. They are further apart than the distance, so a
 * cell holds few, and the time is linear. */
#include "mesh/geometry/edit.h"
#include "mesh/geometry/reface.h"

#include <stdatomic.h>

enum { GRAIN = 8192 };

/* With cells this much wider than the distance, most searches stay in one or two. */
enum { CELL_WIDTH = 6 };

struct welder {
    const vec3 *positions;
    double distance;
    _Atomic uint32_t *slots;
    size_t mask;
    uint32_t *first; /* the result: for each vertex, the one that it is merged into, or itself */
};

/* Where the distance is zero, or lost in the coordinate's rounding, each value is its own cell.
 * Cells are centred on round numbers, where many vertices lie. */
static double cell_of(const struct welder *welder, double coordinate) {
    double width = welder->distance * CELL_WIDTH;
    if (fabs(coordinate) >= width * 0x1p60)
        return coordinate + 0.0;
    return isinf(width) ? 0 : floor(coordinate / width + 0.5) + 0.0;
}

static size_t slot_of(const struct welder *welder, vec3 cell) {
    uint64_t hash = 0;
    for (int axis = 0; axis < 3; axis++) {
        uint64_t bits;
        memcpy(&bits, &cell.at[axis], sizeof bits);
        hash = (hash ^ bits ^ bits >> 32) * 0x9e3779b97f4a7c15U;
        hash ^= hash >> 29;
    }
    return (size_t)(hash * 0x9e3779b97f4a7c15U >> 31) & welder->mask;
}

static bool is_near(const struct welder *welder, vec3 a, vec3 b) {
    return vec3_equal(a, b) ||
           (welder->distance > 0 && vec3_length(vec3_subtract(a, b)) <= welder->distance);
}

static vec3 cell_near(const struct welder *welder, vec3 point, double offset) {
    for (int axis = 0; axis < 3; axis++)
        point.at[axis] = cell_of(welder, point.at[axis] + offset);
    return point;
}

/* Relaxed: positions do not change, and the end of each parallel loop orders the rest. */
static uint32_t vertex_in(const struct welder *welder, size_t slot) {
    return atomic_load_explicit(&welder->slots[slot], memory_order_relaxed);
}

static uint32_t find_near(const struct welder *welder, vec3 point) {
    vec3 low = cell_near(welder, point, -welder->distance);
    vec3 high = cell_near(welder, point, welder->distance);
    unsigned straddled = 0;
    for (int axis = 0; axis < 3; axis++)
        straddled |= (unsigned)(low.at[axis] != high.at[axis]) << axis;

    uint32_t first = NO_INDEX;
    for (unsigned sides = straddled;; sides = (sides - 1) & straddled) {
        vec3 cell;
        for (int axis = 0; axis < 3; axis++)
            cell.at[axis] = sides >> axis & 1 ? high.at[axis] : low.at[axis];
        for (size_t slot = slot_of(welder, cell); vertex_in(welder, slot) != NO_INDEX;
             slot = (slot + 1) & welder->mask) {
            uint32_t vertex = vertex_in(welder, slot);
            if (vertex < first && is_near(welder, welder->positions[vertex], point))
                first = vertex;
        }
        if (sides == 0)
            return first;
    }
}

static void keep(const struct welder *welder, uint32_t vertex) {
    size_t slot = slot_of(welder, cell_near(welder, welder->positions[vertex], 0));
    while (vertex_in(welder, slot) != NO_INDEX)
        slot = (slot + 1) & welder->mask;
    atomic_store_explicit(&welder->slots[slot], vertex, memory_order_relaxed);
}

/* Serial, because whether a vertex is kept depends on which earlier ones were. */
static int match_near(const struct welder *welder, size_t count) {
    for (uint32_t i = 0; i < count; i++) {
        if (work_cancelled_at(i))
            return BOBBIN_CANCELLED;
        bool is_valid = !isnan(welder->positions[i].at[0]);
        uint32_t found = is_valid ? find_near(welder, welder->positions[i]) : i;
        if (found == NO_INDEX)
            keep(welder, found = i);
        welder->first[i] = found;
    }
    return 0;
}

/* A slot that has been taken stays with its position, and ends up with the lowest vertex there,
 * in whatever order the threads come. Returns the slot. */
static size_t claim_slot(const struct welder *welder, uint32_t vertex) {
    vec3 point = welder->positions[vertex];
    for (size_t slot = slot_of(welder, cell_near(welder, point, 0));;) {
        uint32_t held = vertex_in(welder, slot);
        if (held != NO_INDEX && !vec3_equal(welder->positions[held], point))
            slot = (slot + 1) & welder->mask;
        else if (held < vertex || atomic_compare_exchange_weak(&welder->slots[slot], &held, vertex))
            return slot;
    }
}

/* Leaves each vertex's slot in `first`, for read_slots. */
static int claim_slots(void *arg, size_t begin, size_t end, unsigned lane) {
    (void)lane;
    const struct welder *welder = arg;
    for (uint32_t i = (uint32_t)begin; i < end; i++)
        if (!isnan(welder->positions[i].at[0]))
            welder->first[i] = (uint32_t)claim_slot(welder, i);
    return 0;
}

static int read_slots(void *arg, size_t begin, size_t end, unsigned lane) {
    (void)lane;
    const struct welder *welder = arg;
    for (uint32_t i = (uint32_t)begin; i < end; i++)
        welder->first[i] =
            isnan(welder->positions[i].at[0]) ? i : vertex_in(welder, welder->first[i]);
    return 0;
}

static int match(struct work *work, const struct mesh *mesh, double distance, uint32_t *first) {
    size_t count = mesh->positions.count, slot_count = 16;
    while (slot_count < 2 * count)
        slot_count *= 2;
    void *slots = array_allocate(slot_count, sizeof(uint32_t));
    if (!slots)
        return BOBBIN_NO_MEMORY;
    memset(slots, 0xff, slot_count * sizeof(uint32_t));
    struct welder welder = {mesh->positions.items, distance, slots, slot_count - 1, first};
    int status = distance > 0 ? match_near(&welder, count)
                              : bobbin_for(work->pool, count, GRAIN, claim_slots, &welder);
    if (!status && distance == 0)
        status = bobbin_for(work->pool, count, GRAIN, read_slots, &welder);
    free(slots);
    return status;
}

int mesh_match_positions(struct work *work, const struct mesh *mesh, uint32_t *first) {
    return match(work, mesh, 0, first);
}

/* `vertex_target` comes with the numbers of the file, and leaves with the new ones. */
static void remove_merged(struct mesh *mesh) {
    uint32_t kept = 0, *target = mesh->vertex_target;
    for (uint32_t i = 0; i < mesh->positions.count; i++) {
        if (target[i] != i) {
            target[i] = target[target[i]];
            continue;
        }
        mesh->positions.items[kept] = mesh->positions.items[i];
        mesh->vertex_origin[kept] = i;
        target[i] = kept++;
    }
    mesh->positions.count = kept;
}

/* Edges that the weld shrank to a point go, and so do faces that are left without area by it. */
static void renumber_face(struct refacing *refacing, const struct mesh *mesh, size_t face) {
    const struct faces *faces = mesh_faces(mesh);
    uint32_t begin = face_begin(faces, face), size = face_size(faces, face);
    size_t mark = refacing->corners.count;
    for (uint32_t i = 0; i < size; i++) {
        uint32_t from = faces->corners.items[begin + i];
        uint32_t to = faces->corners.items[begin + (i + 1 < size ? i + 1 : 0)];
        if (size < 3 || from == to || vertex_target(mesh, from) != vertex_target(mesh, to))
            refacing_add_corner(refacing, begin + i);
    }
    if (size < 3 || refacing->corners.count - mark >= 3)
        refacing_end_face(refacing, face);
    else
        refacing->corners.count = mark;
}

int mesh_weld(struct work *work, struct mesh *mesh, double distance) {
    size_t count = mesh->positions.count;
    mesh->vertex_origin = array_allocate(count, sizeof *mesh->vertex_origin);
    mesh->vertex_target = array_allocate(count, sizeof *mesh->vertex_target);
    int status = mesh->vertex_origin && mesh->vertex_target
                     ? match(work, mesh, distance, mesh->vertex_target)
                     : BOBBIN_NO_MEMORY;
    if (!status)
        remove_merged(mesh);
    if (!status && mesh->positions.count < count)
        return reface_each(mesh, renumber_face);
    free(mesh->vertex_origin);
    free(mesh->vertex_target);
    mesh->vertex_origin = mesh->vertex_target = NULL;
    return status;
}
