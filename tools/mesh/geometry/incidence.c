/* Sorts the corners by vertex with a counting sort, and walks the result. */
#include "mesh/geometry/incidence.h"

enum { GRAIN = 4096, FEW_EDGES = 24 };

struct incidence {
    const struct mesh *mesh;
    const uint32_t *alias;
    uint32_t *starts; /* for each vertex, its place in `corners`; then their number */
    struct incident_corner *corners;
    star_fn visit;
    void *arg;
};

static uint32_t vertex_at(const struct mesh *mesh, const uint32_t *alias, uint32_t corner) {
    uint32_t vertex = mesh_faces(mesh)->corners.items[corner];
    return alias ? alias[vertex] : vertex;
}

/* `starts` first counts, then holds each vertex's end, and then falls to its start as the corners
 * are placed from the last to the first. */
static int sort_corners(const struct incidence *self) {
    const struct faces *faces = mesh_faces(self->mesh);
    for (size_t face = 0; face < faces->ends.count; face++) {
        uint32_t begin = face_begin(faces, face), end = faces->ends.items[face];
        for (uint32_t i = begin; i < end && end - begin >= 3; i++)
            self->starts[vertex_at(self->mesh, self->alias, i)]++;
    }
    for (size_t i = 0; i < self->mesh->positions.count; i++)
        self->starts[i + 1] += self->starts[i];
    for (uint32_t face = (uint32_t)faces->ends.count; face-- > 0;) {
        if (work_cancelled_at(face))
            return BOBBIN_CANCELLED;
        uint32_t begin = face_begin(faces, face), end = faces->ends.items[face];
        for (uint32_t i = end; end - begin >= 3 && i-- > begin;)
            self->corners[--self->starts[vertex_at(self->mesh, self->alias, i)]] =
                (struct incident_corner){i, face};
    }
    return 0;
}

static int visit_range(void *arg, size_t begin, size_t end, unsigned lane) {
    (void)lane;
    const struct incidence *self = arg;
    struct star star = {.mesh = self->mesh, .alias = self->alias};
    bool ok = true;
    for (star.vertex = (uint32_t)begin; star.vertex < end && ok; star.vertex++) {
        star.corners = self->corners + self->starts[star.vertex];
        star.count = self->starts[star.vertex + 1] - self->starts[star.vertex];
        ok = star.count == 0 || self->visit(self->arg, &star);
    }
    free(star.edges.items);
    free(star.keys.items);
    free(star.order.items);
    free(star.labels.items);
    return ok ? 0 : BOBBIN_NO_MEMORY;
}

int mesh_for_each_star(struct work *work, const struct mesh *mesh, const uint32_t *alias,
                       star_fn visit, void *arg) {
    struct incidence self = {
        .mesh = mesh,
        .alias = alias,
        .starts = calloc(mesh->positions.count + 1, sizeof *self.starts),
        .corners = array_allocate(mesh_faces(mesh)->corners.count, sizeof *self.corners),
        .visit = visit,
        .arg = arg};
    int status = self.starts && self.corners ? sort_corners(&self) : BOBBIN_NO_MEMORY;
    if (!status)
        status = bobbin_for(work->pool, mesh->positions.count, GRAIN, visit_range, &self);
    free(self.starts);
    free(self.corners);
    return status;
}

static int compare_edges(const void *a, const void *b) {
    const struct half_edge *left = a, *right = b;
    if (left->neighbour != right->neighbour)
        return left->neighbour < right->neighbour ? -1 : 1;
    return (left->member > right->member) - (left->member < right->member);
}

/* Nearly every vertex has about a dozen half-edges, for which qsort is several times slower. */
static void sort_edges(struct half_edge *edges, size_t count) {
    if (count > FEW_EDGES) {
        qsort(edges, count, sizeof *edges, compare_edges);
        return;
    }
    for (size_t i = 1, place; i < count; i++) {
        struct half_edge edge = edges[i];
        for (place = i; place > 0 && edges[place - 1].neighbour > edge.neighbour; place--)
            edges[place] = edges[place - 1];
        edges[place] = edge;
    }
}

bool star_find_edges(struct star *star) {
    const struct faces *faces = mesh_faces(star->mesh);
    if (!array_resize(&star->edges, 2 * (size_t)star->count))
        return false;
    struct half_edge *out = star->edges.items;
    for (uint32_t i = 0; i < star->count; i++) {
        uint32_t corner = star->corners[i].corner, face = star->corners[i].face;
        uint32_t first = face_begin(faces, face), last = faces->ends.items[face] - 1;
        uint32_t next = corner == last ? first : corner + 1;
        uint32_t previous = corner == first ? last : corner - 1;
        *out++ = (struct half_edge){vertex_at(star->mesh, star->alias, next), i, true};
        *out++ = (struct half_edge){vertex_at(star->mesh, star->alias, previous), i, false};
    }
    sort_edges(star->edges.items, star->edges.count);
    return true;
}
