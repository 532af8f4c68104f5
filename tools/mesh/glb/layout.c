/* Divides a mesh into one primitive for each material, each with vertices of its own. */
#include "mesh/glb/layout.h"

#include "mesh/geometry/colours.h"
#include "mesh/geometry/edit.h"
#include "mesh/geometry/incidence.h"

static uint32_t material_of(const struct mesh *mesh, size_t face) {
    return mesh->materials.count ? mesh->materials.items[face_origin(mesh, face)] : NO_INDEX;
}

/* Before the transform, unless it is new. */
static vec3 stored_normal(const struct mesh *mesh, struct vertex_use use) {
    return mesh->new_normals
               ? new_normal_of(mesh, use)
               : attribute_value(&mesh->normals, attribute_of(mesh, &mesh->normals, use));
}

static bool has_direction(vec3 normal) {
    return vec3_is_finite(normal) && !vec3_is_zero(normal);
}

/* A corner without a normal takes its face's, as a viewer would for a whole mesh without them. */
vec3 glb_normal(const struct mesh *mesh, struct vertex_use use) {
    vec3 normal = stored_normal(mesh, use);
    normal = vec3_unit(mesh->new_normals ? normal : mesh_map_normal(mesh, normal));
    if (vec3_is_zero(normal) && use.face != NO_INDEX)
        normal = vec3_unit(face_area_vector(mesh, use.face));
    return fabs(vec3_dot(normal, normal) - 1) < 1e-6 ? normal : vec3_of(0, 0, 1);
}

static struct corner_key key_of(const void *arg, struct vertex_use use) {
    const struct glb_layout *layout = arg;
    const struct mesh *mesh = layout->mesh;
    struct corner_key key = {
        .normal = stored_normal(mesh, use),
        .texcoord = attribute_value(&mesh->texcoords, attribute_of(mesh, &mesh->texcoords, use)),
        .set = material_of(mesh, use.face)};
    if (layout->has[GLB_NORMAL] && !has_direction(key.normal))
        key.normal = glb_normal(mesh, use);
    return key;
}

/* Of the corners of triangles, or else of the points. */
static bool uses_normals(const struct mesh *mesh, bool is_cloud) {
    if (mesh->normals.values.count == 0 && !mesh->new_normals)
        return false;
    size_t count = is_cloud ? mesh->positions.count : mesh_faces(mesh)->corners.count;
    for (uint32_t i = 0; i < count; i++)
        if (has_direction(stored_normal(mesh, (struct vertex_use){i, is_cloud ? NO_INDEX : i, 0})))
            return true;
    return false;
}

static struct glb_primitive *begin_primitive(struct glb_layout *layout, uint32_t material) {
    struct glb_primitive primitive = {
        .material = material,
        .first_vertex = layout->vertices.count,
        .first_index = layout->indices.count,
        .bounds = {vec3_of(INFINITY, INFINITY, INFINITY), vec3_of(-INFINITY, -INFINITY, -INFINITY)},
        .images = {NO_INDEX, NO_INDEX, NO_INDEX}};
    return array_push(&layout->primitives, primitive)
               ? &layout->primitives.items[layout->primitives.count - 1]
               : NULL;
}

/* There is room for it. Returns its index within the primitive. */
static uint32_t add_vertex(struct glb_layout *layout, struct glb_primitive *primitive,
                           struct vertex_use use) {
    const struct mesh *mesh = layout->mesh;
    vec3 position = vec3_subtract(mesh->positions.items[use.vertex], layout->origin);
    position = vec3_to_floats(position);
    bounds_extend(&primitive->bounds, position, position);
    primitive->has_texcoords |= attribute_of(mesh, &mesh->texcoords, use) != NO_INDEX;
    layout->vertices.items[layout->vertices.count++] = use;
    return (uint32_t)primitive->vertices++;
}

static int lay_out_points(struct glb_layout *layout) {
    size_t count = layout->mesh->positions.count;
    if (count == 0)
        return 0;
    struct glb_primitive *primitive = begin_primitive(layout, NO_INDEX);
    if (!primitive || !array_reserve(&layout->vertices, count))
        return BOBBIN_NO_MEMORY;
    for (uint32_t i = 0; i < count; i++)
        add_vertex(layout, primitive, (struct vertex_use){i, NO_INDEX, NO_INDEX});
    return 0;
}

/* A counting sort. One is added to each material, so that NO_INDEX wraps to the first place. */
static int sort_by_material(const struct glb_layout *layout, uint32_t *order) {
    const struct faces *faces = mesh_faces(layout->mesh);
    size_t count = layout->materials->names.count + 1;
    uint32_t *places = calloc(count + 1, sizeof *places);
    if (!places)
        return BOBBIN_NO_MEMORY;
    for (size_t face = 0; face < faces->ends.count; face++)
        places[(size_t)(material_of(layout->mesh, face) + 1) + 1] += face_size(faces, face) == 3;
    for (size_t i = 0; i < count; i++)
        places[i + 1] += places[i];
    for (uint32_t face = 0; face < faces->ends.count; face++)
        if (face_size(faces, face) == 3)
            order[places[material_of(layout->mesh, face) + 1]++] = face;
    free(places);
    return 0;
}

/* Numbers each primitive's vertices in the order of their first use. `numbers` has one for each
 * group of corners. */
static int add_triangles(struct glb_layout *layout, const struct corner_groups *groups,
                         const uint32_t *order, size_t triangles, uint32_t *numbers) {
    const struct faces *faces = mesh_faces(layout->mesh);
    struct glb_primitive *primitive = NULL;
    memset(numbers, 0xff, groups->count * sizeof *numbers);
    for (size_t i = 0; i < triangles; i++) {
        if (work_cancelled_at(i))
            return BOBBIN_CANCELLED;
        uint32_t material = material_of(layout->mesh, order[i]);
        if ((!primitive || primitive->material != material) &&
            !(primitive = begin_primitive(layout, material)))
            return BOBBIN_NO_MEMORY;
        for (uint32_t corner = 0; corner < 3; corner++) {
            uint32_t group = groups->of_corner[face_begin(faces, order[i]) + corner];
            if (numbers[group] == NO_INDEX)
                numbers[group] = add_vertex(layout, primitive, groups->members[group]);
            layout->indices.items[layout->indices.count++] = numbers[group];
        }
        primitive->indices += 3;
    }
    return 0;
}

static int lay_out_triangles(struct work *work, struct glb_layout *layout, size_t triangles) {
    struct corner_groups groups = {0};
    int status = mesh_group_by_key(work, layout->mesh, key_of, layout, &groups);
    uint32_t *order = status ? NULL : array_allocate(triangles, sizeof *order);
    uint32_t *numbers = order ? array_allocate(groups.count, sizeof *numbers) : NULL;
    if (!status && !(numbers && array_reserve(&layout->vertices, groups.count) &&
                     array_reserve(&layout->indices, 3 * triangles)))
        status = BOBBIN_NO_MEMORY;
    if (!status)
        status = sort_by_material(layout, order);
    if (!status)
        status = add_triangles(layout, &groups, order, triangles, numbers);
    free(order);
    free(numbers);
    corner_groups_free(&groups);
    return status;
}

/* The origin is made of floats, since most readers keep a translation as floats too. */
static int choose_origin(struct work *work, struct glb_layout *layout) {
    struct bounds bounds;
    enum float_fit fit = FLOAT_FIT_EXACT;
    int status = mesh_bounds(work, layout->mesh, &bounds);
    if (!status && bounds_are_far_off(bounds))
        layout->origin = vec3_to_floats(bounds_middle(bounds));
    if (!status)
        status = mesh_float_fit(work, layout->mesh, layout->origin, &fit);
    if (!status && fit == FLOAT_FIT_OVERFLOW)
        return refuse(&work->fault, 0, "a coordinate is too large for the floats of GLB");
    if (fit == FLOAT_FIT_COARSE)
        note_add(&work->notes[NOTE_LOST], "precision (use --center to keep it)");
    return status;
}

static void choose_sizes(struct glb_layout *layout) {
    static const size_t sizes[GLB_ATTRIBUTES] = {3 * sizeof(float), 3 * sizeof(float),
                                                 2 * sizeof(float), 4 * sizeof(uint16_t)};
    layout->index_size = sizeof(uint16_t);
    for (size_t i = 0; i < layout->primitives.count; i++) {
        layout->has[GLB_TEXCOORD] |= layout->primitives.items[i].has_texcoords;
        if (layout->primitives.items[i].vertices > UINT16_MAX) /* that index is reserved */
            layout->index_size = sizeof(uint32_t);
    }
    for (enum glb_attribute attribute = 0; attribute < GLB_ATTRIBUTES; attribute++) {
        layout->offsets[attribute] = layout->stride;
        layout->stride += layout->has[attribute] ? sizes[attribute] : 0;
    }
}

static void note_losses(const struct glb_layout *layout, struct note *losses) {
    const struct mesh *mesh = layout->mesh;
    if (mesh->normals.values.count > 0 && !layout->has[GLB_NORMAL])
        note_add(losses, "normals that are unused or zero");
    if (mesh->texcoords.values.count > 0 && !layout->has[GLB_TEXCOORD])
        note_add(losses, "texture coordinates that are unused");
    else
        note_third_texcoords(mesh, losses);
    mesh_note_clamped_colours(mesh, losses);
}

int glb_lay_out(struct work *work, struct glb_layout *layout) {
    const struct mesh *mesh = layout->mesh;
    size_t triangles = 0;
    int status = survey_triangles(mesh, &triangles, &work->notes[NOTE_LOST]);
    if (!status)
        status = choose_origin(work, layout);
    if (status)
        return status;
    layout->has[GLB_POSITION] = true;
    layout->has[GLB_NORMAL] = uses_normals(mesh, triangles == 0);
    layout->has[GLB_COLOUR] = mesh->colours.count > 0;
    layout->is_opaque = mesh_is_opaque(mesh);
    status = triangles ? lay_out_triangles(work, layout, triangles) : lay_out_points(layout);
    choose_sizes(layout);
    note_losses(layout, &work->notes[NOTE_LOST]);
    return status;
}

void glb_free_layout(struct glb_layout *layout) {
    for (size_t i = 0; i < layout->images.count; i++)
        free(layout->images.items[i].path);
    free(layout->images.items);
    free(layout->primitives.items);
    free(layout->vertices.items);
    free(layout->indices.items);
}
