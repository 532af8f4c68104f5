/* A mesh's materials, and the files that they need. */
#ifndef MESH_MATERIALS_MATERIALS_H
#define MESH_MATERIALS_MATERIALS_H

#include "mesh/base/strings.h"
#include "mesh/base/work.h"
#include "mesh/geometry/mesh.h"
#include "mesh/materials/tree.h"

enum texture_use { TEXTURE_BASE_COLOUR, TEXTURE_EMISSION, TEXTURE_OPACITY, TEXTURE_USES };

struct material {
    bool is_defined;
    colour base;
    vec3 emission;
    double roughness, metalness;
    char *textures[TEXTURE_USES]; /* among the files, or NULL */
};

extern const struct material default_material;

/* Zeroed, it is empty. */
struct materials {
    /* From the mesh file. The mesh's faces have indices into `names`. */
    string_array libraries; /* the rest of each "mtllib" line */
    string_array names;     /* sorted, unless they are textures */
    bool are_textures;      /* as in PLY, each name is that of an image */

    /* From materials_load. */
    struct tree tree;
    struct material *definitions; /* one for each name */
    string_array files;           /* sorted paths, relative to the tree; they need not exist */
    bool lacks_library;
    struct note unread; /* what the definitions have besides the fields of struct material */
};

/* Set the tree first. `mesh_path` is relative to it. A missing file is no error. */
int materials_load(struct work *work, struct materials *materials, const char *mesh_path);
/* The index of a name, or NO_INDEX. */
uint32_t materials_find(const char *name, const struct materials *materials);
void materials_free(struct materials *materials);

/* Copies the files to the same paths in another tree, with the permissions of the file `like`, and
 * notes those that it cannot. It replaces no file. */
int materials_copy(struct work *work, const struct materials *materials, const struct tree *to,
                   const char *like);

/* For this folder. */
int mtl_read(struct work *work, struct materials *materials, const char *path, const char *real);
/* Adds what `reference` means in the file `from` to the files. `texture` may be NULL. */
int materials_add_file(struct materials *materials, const char *from, const char *reference,
                       char **texture);

#endif
