/* Scales, rotates, centres and translates a mesh. A step that would change nothing is left out,
 * and right angles are exact, so coordinates gain no noise that the user did not ask for. */
#include "mesh/geometry/edit.h"
#include "mesh/geometry/measure.h"
#include "mesh/geometry/reface.h"

enum { GRAIN = 8192 };

struct motion {
    vec3 *positions;
    vec3 rows[3]; /* the linear part */
    vec3 shift;
};

static void sine_and_cosine(double degrees, double *sine, double *cosine) {
    static const double quarter_sines[] = {0, 1, 0, -1};
    double turn = fmod(degrees, 360);
    if (fmod(turn, 90) == 0) {
        int quarters = (int)(turn / 90) + 4;
        *sine = quarter_sines[quarters % 4];
        *cosine = quarter_sines[(quarters + 1) % 4];
    } else {
        *sine = sin(turn * (M_PI / 180));
        *cosine = cos(turn * (M_PI / 180));
    }
}

/* The matrix that scales and then rotates. */
static void compose(vec3 scale, vec3 degrees, vec3 rows[3]) {
    rows[0] = vec3_of(scale.at[0], 0, 0);
    rows[1] = vec3_of(0, scale.at[1], 0);
    rows[2] = vec3_of(0, 0, scale.at[2]);
    for (int axis = 0; axis < 3; axis++) {
        double sine, cosine;
        sine_and_cosine(degrees.at[axis], &sine, &cosine);
        vec3 *u = &rows[(axis + 1) % 3], *v = &rows[(axis + 2) % 3];
        vec3 turned = vec3_subtract(vec3_scale(*u, cosine), vec3_scale(*v, sine));
        *v = vec3_add(vec3_scale(*u, sine), vec3_scale(*v, cosine));
        *u = turned;
    }
}

static bool is_identity(const vec3 rows[3]) {
    return vec3_equal(rows[0], vec3_of(1, 0, 0)) && vec3_equal(rows[1], vec3_of(0, 1, 0)) &&
           vec3_equal(rows[2], vec3_of(0, 0, 1));
}

/* Normals take the inverse transpose, here sized so that it has no part above 1. */
static struct normal_map normal_map_of(const struct edits *edits) {
    const double *scale = edits->scale.at;
    double least = fmin(fabs(scale[0]), fmin(fabs(scale[1]), fabs(scale[2])));
    struct normal_map map = {.stretches = fabs(scale[0]) != fabs(scale[1]) ||
                                          fabs(scale[1]) != fabs(scale[2])};
    compose(vec3_of(least / scale[0], least / scale[1], least / scale[2]), edits->rotate, map.rows);
    map.active = !is_identity(map.rows);
    return map;
}

vec3 mesh_map_normal(const struct mesh *mesh, vec3 normal) {
    const struct normal_map *map = &mesh->normal_map;
    if (!map->active || !vec3_is_finite(normal))
        return normal;
    vec3 mapped = vec3_apply(map->rows, normal);
    if (map->stretches)
        mapped = vec3_scale(vec3_unit(mapped), vec3_length(normal));
    return vec3_add(mapped, vec3_of(0, 0, 0)); /* no negative zeros */
}

static int move_range(void *arg, size_t begin, size_t end, unsigned lane) {
    (void)lane;
    const struct motion motion = *(const struct motion *)arg;
    bool finite = true;
    for (size_t i = begin; i < end; i++) {
        vec3 moved = vec3_add(vec3_apply(motion.rows, motion.positions[i]), motion.shift);
        finite &= vec3_is_finite(moved) || isnan(motion.positions[i].at[0]);
        motion.positions[i] = moved;
    }
    return finite ? 0 : MESH_REFUSED;
}

static int move(struct work *work, struct mesh *mesh, vec3 scale, vec3 degrees, vec3 shift) {
    struct motion motion = {.positions = mesh->positions.items, .shift = shift};
    compose(scale, degrees, motion.rows);
    if (is_identity(motion.rows) && vec3_is_zero(shift))
        return 0;
    mesh->moved = true;
    int status = bobbin_for(work->pool, mesh->positions.count, GRAIN, move_range, &motion);
    if (status == MESH_REFUSED)
        return refuse(&work->fault, 0, "the transform makes a coordinate too large for a double");
    return status;
}

static int shift_by(struct work *work, struct mesh *mesh, vec3 shift) {
    return move(work, mesh, NO_EDITS.scale, NO_EDITS.rotate, shift);
}

static int center(struct work *work, struct mesh *mesh) {
    struct bounds bounds;
    int status = mesh_bounds(work, mesh, &bounds);
    if (status)
        return status;
    return shift_by(work, mesh, vec3_subtract(vec3_of(0, 0, 0), bounds_middle(bounds)));
}

/* The first corner stays first, so that a reader which fans a polygon cuts it as before. */
static void reverse_face(struct refacing *refacing, const struct mesh *mesh, size_t face) {
    const struct faces *faces = mesh_faces(mesh);
    uint32_t begin = face_begin(faces, face), size = face_size(faces, face);
    for (uint32_t i = 0; i < size; i++)
        refacing_add_corner(refacing, begin + (i ? size - i : 0));
    refacing_end_face(refacing, face);
}

/* Far from the origin, a coordinate that happens to be a float needs more digits than a float's. */
static int review_precision(struct work *work, struct mesh *mesh) {
    struct bounds bounds;
    int status = mesh_bounds(work, mesh, &bounds);
    mesh->single_precision = !bounds_are_far_off(bounds);
    return status;
}

int mesh_transform(struct work *work, struct mesh *mesh, const struct edits *edits) {
    mesh->normal_map = normal_map_of(edits);
    mesh->log_scale = log(fabs(edits->scale.at[0]));
    int status = move(work, mesh, edits->scale, edits->rotate, vec3_of(0, 0, 0));
    if (!status && edits->center)
        status = center(work, mesh);
    if (!status)
        status = shift_by(work, mesh, edits->translate);
    if (!status && mesh->moved && mesh->single_precision)
        status = review_precision(work, mesh);
    const double *scale = edits->scale.at;
    bool mirrors = (scale[0] < 0) ^ (scale[1] < 0) ^ (scale[2] < 0);
    return !status && mirrors ? reface_each(mesh, reverse_face) : status;
}

static int round_range(void *arg, size_t begin, size_t end, unsigned lane) {
    (void)lane;
    vec3 *positions = arg;
    for (size_t i = begin; i < end; i++)
        positions[i] = vec3_to_floats(positions[i]);
    return 0;
}

int mesh_round_to_floats(struct work *work, struct mesh *mesh) {
    enum float_fit fit;
    int status = mesh_float_fit(work, mesh, vec3_of(0, 0, 0), &fit);
    if (status)
        return status;
    if (fit == FLOAT_FIT_OVERFLOW)
        return refuse(&work->fault, 0, "a coordinate is too large for --float");
    if (fit == FLOAT_FIT_COARSE)
        note_add(&work->notes[NOTE_LOST], "precision (use --center, or no --float, to keep it)");
    mesh->rounded = mesh->single_precision = true;
    return bobbin_for(work->pool, mesh->positions.count, GRAIN, round_range, mesh->positions.items);
}
