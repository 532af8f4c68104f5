/* Recognises elements and properties by the names that programs give them. */
#include "mesh/io/text.h"
#include "mesh/ply/rows.h"

enum { IN_VERTICES = 1, IN_FACES = 2, ELSEWHERE = 4, ANYWHERE = 7 };
enum shape { SCALAR, LIST };

static const struct {
    enum ply_role role;
    unsigned where;
    enum shape shape;
    const char *names[5];
} meanings[] = {
    {PLY_X, IN_VERTICES, SCALAR, {"x"}},
    {PLY_Y, IN_VERTICES, SCALAR, {"y"}},
    {PLY_Z, IN_VERTICES, SCALAR, {"z"}},
    {PLY_NX, ANYWHERE, SCALAR, {"nx", "normal_x"}},
    {PLY_NY, ANYWHERE, SCALAR, {"ny", "normal_y"}},
    {PLY_NZ, ANYWHERE, SCALAR, {"nz", "normal_z"}},
    {PLY_U, IN_VERTICES, SCALAR, {"s", "u", "texture_u", "texture_s"}},
    {PLY_V, IN_VERTICES, SCALAR, {"t", "v", "texture_v", "texture_t"}},
    {PLY_RED, IN_VERTICES, SCALAR, {"red", "r", "diffuse_red"}},
    {PLY_GREEN, IN_VERTICES, SCALAR, {"green", "g", "diffuse_green"}},
    {PLY_BLUE, IN_VERTICES, SCALAR, {"blue", "b", "diffuse_blue"}},
    {PLY_ALPHA, IN_VERTICES, SCALAR, {"alpha", "a", "diffuse_alpha"}},
    {PLY_TEXTURE_NUMBER, IN_FACES, SCALAR, {"texnumber"}},
    {PLY_CORNERS, IN_FACES, LIST, {"vertex_indices", "vertex_index"}},
    {PLY_CORNER_TEXCOORDS, IN_FACES, LIST, {"texcoord"}},
    {PLY_CORNER_COLOURS, IN_FACES, LIST, {"color"}},
    {PLY_VERTEX_NUMBER, ELSEWHERE, LIST, {"vertex_indices", "vertex_index"}},
    {PLY_VERTEX_NUMBER, ELSEWHERE, SCALAR, {"vertex1", "vertex2", "vertex_index"}},
};

size_t ply_find_scalar(const struct ply_element *element, const char *name) {
    for (size_t i = 0; i < element->properties.count; i++)
        if (!element->properties.items[i].count_type &&
            is_named(element->properties.items[i].name, name))
            return i;
    return PLY_ABSENT;
}

static enum ply_role role_of(const struct ply_property *property, unsigned where) {
    enum shape shape = property->count_type ? LIST : SCALAR;
    for (size_t i = 0; i < sizeof meanings / sizeof *meanings; i++)
        for (const char *const *name = meanings[i].names; *name; name++)
            if (meanings[i].where & where && meanings[i].shape == shape &&
                is_named(property->name, *name))
                return meanings[i].role;
    return PLY_OTHER;
}

/* Half a group, such as a lone "t" for time, is something else. Parts after `needed` are optional.
 */
static void require_group(struct ply_element *element, enum ply_role first, enum ply_role needed,
                          enum ply_role last) {
    bool whole = true;
    for (enum ply_role role = first; role <= needed; role++)
        whole &= element->has[role];
    for (enum ply_role role = first; role <= last && !whole; role++) {
        if (element->has[role])
            element->properties.items[element->place[role]].role = PLY_OTHER;
        element->has[role] = false;
    }
}

static void assign(struct ply_element *element, unsigned where) {
    for (size_t i = 0; i < element->properties.count; i++) {
        enum ply_role role = role_of(&element->properties.items[i], where);
        if (element->has[role] && role != PLY_VERTEX_NUMBER)
            role = PLY_OTHER;
        element->properties.items[i].role = role;
        element->has[role] = true;
        element->place[role] = i;
    }
    require_group(element, PLY_X, PLY_Z, PLY_Z);
    require_group(element, PLY_NX, PLY_NZ, PLY_NZ);
    require_group(element, PLY_U, PLY_V, PLY_V);
    require_group(element, PLY_RED, PLY_BLUE, PLY_ALPHA);
}

/* Under any name, the faces' only list of integers can be nothing but their vertices. */
static bool adopt_only_list(struct work *work, struct ply_element *faces) {
    size_t lists = 0, place = 0;
    for (size_t i = 0; i < faces->properties.count; i++) {
        const struct ply_property *property = &faces->properties.items[i];
        if (property->count_type && ply_is_integer(property->type) && !property->role) {
            lists++;
            place = i;
        }
    }
    if (lists != 1 || !work_tolerate(work, FLAW_LIST_NAME))
        return false;
    faces->properties.items[place].role = PLY_CORNERS;
    faces->properties.items[place].name = "vertex_indices";
    faces->has[PLY_CORNERS] = true;
    faces->place[PLY_CORNERS] = place;
    return true;
}

int ply_assign_roles(struct work *work, const struct source *source, struct ply_file *file) {
    for (size_t i = 0; i < file->elements.count; i++) {
        struct ply_element *element = &file->elements.items[i];
        bool is_vertex = is_named(element->name, "vertex"),
             is_face = is_named(element->name, "face");
        assign(element, is_vertex ? IN_VERTICES : is_face ? IN_FACES : ELSEWHERE);
        size_t at = element->declared_at;
        if ((is_vertex && file->vertices) || (is_face && file->faces))
            return refuse_at(work, source, at, "a second element is named '%s'", element->name);
        if (is_vertex && !element->has[PLY_X])
            return refuse_at(work, source, at, "the vertices lack a property x, y or z");
        if (is_face && !element->has[PLY_CORNERS] && element->count > 0 &&
            !adopt_only_list(work, element))
            return refuse_at(work, source, at, "the faces have no list named vertex_indices");
        if (is_vertex)
            file->vertices = element;
        if (element->has[PLY_CORNERS])
            file->faces = element;
    }
    return file->vertices ? 0 : refuse(&work->fault, 0, "the header declares no element 'vertex'");
}
