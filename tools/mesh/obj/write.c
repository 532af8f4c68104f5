/* Writes a mesh that came from another format as OBJ. */
#include "mesh/geometry/colours.h"
#include "mesh/geometry/edit.h"
#include "mesh/obj/syntax.h"

enum { LINE_SIZE = 48 };

void obj_put_corner(struct bytes *out, struct obj_corner corner) {
    put_char(out, ' ');
    put_integer(out, corner.index[OBJ_POSITIONS]);
    if (corner.index[OBJ_TEXCOORDS] || corner.index[OBJ_NORMALS])
        put_char(out, '/');
    if (corner.index[OBJ_TEXCOORDS])
        put_integer(out, corner.index[OBJ_TEXCOORDS]);
    if (corner.index[OBJ_NORMALS]) {
        put_char(out, '/');
        put_integer(out, corner.index[OBJ_NORMALS]);
    }
}

static int format_vertices(const void *arg, struct piece *piece) {
    const struct mesh *mesh = arg;
    for (size_t i = piece->begin; i < piece->end; i++) {
        put_char(&piece->out, 'v');
        put_position(&piece->out, mesh, mesh->positions.items[i]);
        for (int part = 0; part < 3 && mesh->colours.count > 0; part++) {
            put_char(&piece->out, ' ');
            put_float(&piece->out, (float)mesh->colours.items[vertex_origin(mesh, i)].at[part]);
        }
        put_char(&piece->out, '\n');
    }
    return 0;
}

static int format_texcoords(const void *arg, struct piece *piece) {
    const struct mesh *mesh = arg;
    for (size_t i = piece->begin; i < piece->end; i++) {
        put_text(&piece->out, "vt");
        put_values(&piece->out, mesh->texcoords.values.items[i].at, 2);
        put_char(&piece->out, '\n');
    }
    return 0;
}

/* In a point cloud, only its place in the file ties a normal to its vertex. */
static bool normals_follow_vertices(const struct mesh *mesh) {
    return mesh->new_normals || (mesh->normals.values.count > 0 && mesh->read.ends.count == 0);
}

static int format_normals(const void *arg, struct piece *piece) {
    const struct mesh *mesh = arg;
    for (size_t i = piece->begin; i < piece->end; i++) {
        vec3 normal;
        if (mesh->new_normals) {
            normal = vec3_to_floats(mesh->new_normals[i]);
        } else {
            size_t origin = normals_follow_vertices(mesh) ? vertex_origin(mesh, i) : i;
            normal = mesh_map_normal(mesh, mesh->normals.values.items[origin]);
        }
        put_text(&piece->out, "vn");
        put_values(&piece->out, normal.at, 3);
        put_char(&piece->out, '\n');
    }
    return 0;
}

static int format_faces(const void *arg, struct piece *piece) {
    const struct mesh *mesh = arg;
    const struct faces *faces = mesh_faces(mesh);
    for (size_t face = piece->begin; face < piece->end; face++) {
        uint32_t size = face_size(faces, face);
        if (size == 0)
            continue;
        put_text(&piece->out, size == 1 ? "p" : size == 2 ? "l" : "f");
        for (uint32_t i = face_begin(faces, face); i < faces->ends.items[face]; i++) {
            uint32_t vertex = faces->corners.items[i];
            uint32_t texcoord = size < 2 ? NO_INDEX : attribute_at(mesh, &mesh->texcoords, i);
            uint32_t normal = size < 3            ? NO_INDEX
                              : mesh->new_normals ? group_at(mesh, &mesh->normal_groups, i)
                                                  : attribute_at(mesh, &mesh->normals, i);
            /* NO_INDEX wraps to 0, which is none. */
            obj_put_corner(&piece->out,
                           (struct obj_corner){{vertex + 1, texcoord + 1, normal + 1}});
        }
        put_char(&piece->out, '\n');
    }
    return 0;
}

int obj_write(struct writer *writer, const struct mesh *mesh) {
    if (!mesh_is_opaque(mesh))
        note_add(losses_of(writer), "alpha");
    size_t vertices = mesh->positions.count, normals = mesh->normals.values.count;
    if (normals_follow_vertices(mesh))
        normals = first_group(&mesh->normal_groups, vertices);
    const struct {
        size_t count;
        format_fn format;
    } sections[] = {
        {vertices, format_vertices},
        {mesh->texcoords.values.count, format_texcoords},
        {normals, format_normals},
        {mesh_faces(mesh)->ends.count, format_faces},
    };
    struct bytes header = {0};
    if (vertices == 0)
        put_text(&header, "# no vertices\n"); /* an empty file would look like a failure */
    int status = emit_bytes(writer, &header);
    for (size_t i = 0; i < sizeof sections / sizeof *sections && !status; i++)
        status = emit_items(writer, sections[i].count, LINE_SIZE, sections[i].format, mesh);
    return status;
}
