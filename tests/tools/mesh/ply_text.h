/* Pieces of ASCII PLY files. */
#ifndef TESTS_TOOLS_MESH_PLY_TEXT_H
#define TESTS_TOOLS_MESH_PLY_TEXT_H

#define START "ply\nformat ascii 1.0\n"
#define POINTS(count)                                                                              \
    "element vertex " #count "\nproperty float x\nproperty float y\nproperty float z\n"
#define FACES(count) "element face " #count "\nproperty list uchar int vertex_indices\n"
#define NORMALS "property float nx\nproperty float ny\nproperty float nz\n"
#define TEXCOORDS "property float s\nproperty float t\n"
#define RGB(type) "property " type " red\nproperty " type " green\nproperty " type " blue\n"
#define END "end_header\n"
#define CORNERS "0 0 0\n1 0 0\n0 1 0\n"

#endif
