/* Counts each edge at its lower vertex, and joins the faces at it in a lock-free union-find.
 * The counts and the sets do not depend on the order in which the threads come. */
#include "mesh/geometry/check.h"

#include "mesh/geometry/edit.h"
#include "mesh/geometry/incidence.h"
#include "mesh/geometry/measure.h"

#include <stdatomic.h>

enum { GRAIN = 8192 };

struct checker {
    const struct mesh *mesh;
    uint32_t *alias;
    vec3 middle; /* volumes are measured from it, so that a far-off mesh loses no precision */
    /* For each face, a lower one of its part or itself; NO_INDEX if it has collapsed. */
    _Atomic uint32_t *parents;
    _Atomic size_t open, nonmanifold, flipped, unbalanced;
};

/* Whether at least three of its edges have a length. Other faces are no part of the surface. */
static bool is_polygon(const struct checker *self, size_t face) {
    const struct faces *faces = mesh_faces(self->mesh);
    const uint32_t *corners = faces->corners.items + face_begin(faces, face);
    uint32_t size = face_size(faces, face), edges = 0;
    for (uint32_t i = 0; i < size; i++)
        edges += self->alias[corners[i]] != self->alias[corners[i + 1 < size ? i + 1 : 0]];
    return edges >= 3;
}

static int start_parts(void *arg, size_t begin, size_t end, unsigned lane) {
    (void)lane;
    const struct checker *self = arg;
    for (size_t face = begin; face < end; face++)
        atomic_init(&self->parents[face], is_polygon(self, face) ? (uint32_t)face : NO_INDEX);
    return 0;
}

/* Halves the path as it goes. Any ancestor is a valid parent, so these stores may race. */
static uint32_t find_root(_Atomic uint32_t *parents, uint32_t face) {
    for (uint32_t parent; (parent = parents[face]) != face;) {
        uint32_t grandparent = parents[parent];
        if (grandparent != parent)
            atomic_store_explicit(&parents[face], grandparent, memory_order_relaxed);
        face = grandparent;
    }
    return face;
}

static void join_parts(_Atomic uint32_t *parents, uint32_t a, uint32_t b) {
    while ((a = find_root(parents, a)) != (b = find_root(parents, b))) {
        uint32_t low = a < b ? a : b, high = a < b ? b : a;
        if (atomic_compare_exchange_strong(&parents[high], &high, low))
            return;
    }
}

/* `begin` to `end` are the half-edges of one edge. */
static void check_edge(struct checker *self, const struct star *star, size_t begin, size_t end) {
    size_t uses = 0, outgoing = 0;
    uint32_t first_face = 0;
    for (size_t i = begin; i < end; i++) {
        uint32_t face = star->corners[star->edges.items[i].member].face;
        if (self->parents[face] == NO_INDEX)
            continue;
        outgoing += star->edges.items[i].outgoing;
        if (uses++ == 0)
            first_face = face;
        else
            join_parts(self->parents, first_face, face);
    }
    if (uses == 1)
        self->open++;
    else if (uses > 2)
        self->nonmanifold++;
    else if (uses == 2 && outgoing != 1)
        self->flipped++;
    if (2 * outgoing != uses)
        self->unbalanced++;
}

static bool check_star(void *arg, struct star *star) {
    if (!star_find_edges(star))
        return false;
    const struct half_edge *edges = star->edges.items;
    for (size_t begin = 0, end = 0; begin < star->edges.count; begin = end) {
        while (end < star->edges.count && edges[end].neighbour == edges[begin].neighbour)
            end++;
        if (edges[begin].neighbour > star->vertex)
            check_edge(arg, star, begin, end);
    }
    return true;
}

static void merge_totals(void *arg, void *left, const void *right) {
    (void)arg;
    struct soundness *sum = left;
    const struct soundness *other = right;
    sum->degenerate_faces += other->degenerate_faces;
    sum->parts += other->parts;
    sum->volume += other->volume;
}

/* Each face adds the signed volume of the cone from `middle` to it. */
static void fold_totals(void *arg, size_t begin, size_t end, void *partial) {
    const struct checker *self = arg;
    const struct faces *faces = mesh_faces(self->mesh);
    struct soundness sum = {0};
    for (size_t face = begin; face < end; face++) {
        if (face_size(faces, face) < 3)
            continue;
        vec3 area = face_area_vector(self->mesh, face);
        vec3 first = self->mesh->positions.items[faces->corners.items[face_begin(faces, face)]];
        sum.degenerate_faces += vec3_is_zero(area);
        sum.parts += self->parents[face] == face;
        sum.volume += vec3_dot(vec3_subtract(first, self->middle), area);
    }
    merge_totals(arg, partial, &sum);
}

static int run_check(struct work *work, struct checker *self, struct soundness *soundness) {
    size_t faces = mesh_faces(self->mesh)->ends.count;
    struct bounds bounds;
    int status = mesh_bounds(work, self->mesh, &bounds);
    self->middle = bounds_middle(bounds);
    if (!status)
        status = mesh_match_positions(work, self->mesh, self->alias);
    if (!status)
        status = bobbin_for(work->pool, faces, GRAIN, start_parts, self);
    if (!status)
        status = mesh_for_each_star(work, self->mesh, self->alias, check_star, self);
    return status ? status
                  : bobbin_reduce(work->pool, faces, GRAIN, soundness, sizeof *soundness,
                                  fold_totals, merge_totals, self);
}

int mesh_check(struct work *work, const struct mesh *mesh, struct soundness *soundness) {
    struct checker self = {.mesh = mesh,
                           .alias = array_allocate(mesh->positions.count, sizeof *self.alias),
                           .parents =
                               array_allocate(mesh_faces(mesh)->ends.count, sizeof *self.parents)};
    *soundness = (struct soundness){0};
    int status = self.alias && self.parents ? run_check(work, &self, soundness) : BOBBIN_NO_MEMORY;
    free(self.alias);
    free(self.parents);
    bool is_closed = soundness->parts > 0 && self.unbalanced == 0;
    soundness->open_edges = self.open;
    soundness->nonmanifold_edges = self.nonmanifold;
    soundness->flipped_edges = self.flipped;
    soundness->watertight = is_closed && self.nonmanifold == 0;
    soundness->volume = is_closed ? soundness->volume / 6 : NAN;
    return status;
}
