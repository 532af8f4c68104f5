/* Material libraries and textures: copied beside an output, or embedded in GLB. */
#include "tools/shell.h"

#define MAKE_TREE                                                                                  \
    "mkdir -p in/sub/maps; printf '\\211PNG\\r\\n\\032\\nwood' > 'in/sub/maps/o ak.png';"          \
    "printf 'newmtl red\\r\\nKd 1 0 0.5\\r\\nmap_Kd -s 1 1 1 .\\\\maps\\\\o ak.png\\r\\n' > "      \
    "in/sub/a.mtl;"                                                                                \
    "printf 'mtllib a.mtl\\nusemtl red\\nv 0 0 0\\nv 1 0 0\\nv 0 1 0\\nvt 0 0\\nf 1/1 2/1 "        \
    "3/1\\n' > in/sub/a.obj;"
#define MESH "bobbin mesh > /dev/null "

static void libraries_and_textures_go_with_the_mesh(void **state) {
    (void)state;
    assert_shell(MAKE_TREE
                 "mkdir out;" MESH
                 "-o out/b.obj in/sub/a.obj; find out -type f | sort; stat -c %a out/a.mtl",
                 0, "out/a.mtl\nout/b.obj\nout/maps/o ak.png\n644\n");
    assert_quiet(MESH "-o out/b.obj in/sub/a.obj; mv out/b.obj out/a.obj; diff -r in/sub out");
    assert_shell("cp 'in/sub/maps/o ak.png' in/up.png; echo 'bump ../up.png' >> in/sub/a.mtl;" MESH
                 "-o whole in; diff -r in whole",
                 0, "bobbin mesh: note: passed over 3 files not named .obj, .stl or .ply\n");
}

static void a_ply_texture_is_copied_or_named_as_missing(void **state) {
    (void)state;
    assert_shell(
        "printf 'ply\\nformat ascii 1.0\\ncomment TextureFile skin.png\\nelement vertex 0\\n"
        "property float x\\nproperty float y\\nproperty float z\\nend_header\\n' > a.ply;" MESH
        "-o out/ a.ply",
        0, "a.ply: note: missing: skin.png\n");
    assert_quiet("echo skin > skin.png;" MESH "-o out/ a.ply; cmp skin.png out/skin.png");
}

static void nothing_is_taken_from_outside_the_input_tree(void **state) {
    (void)state;
    assert_shell(
        MAKE_TREE "echo private > private.png; ln -s ../../private.png in/sub/link.png;"
                  "printf 'map_Ks ../../private.png\\nbump link.png\\n' >> in/sub/a.mtl;" MESH
                  "-o out/ in/sub/a.obj; find out -type f | sort",
        0,
        "in/sub/a.obj: note: not copied: ../../private.png (outside the input's folder), "
        "link.png (outside the input's folder)\nout/a.mtl\nout/a.obj\nout/maps/o ak.png\n");
    assert_quiet("cp 'in/sub/maps/o ak.png' private.png; echo \"map_Kd $PWD/private.png\" >> "
                 "in/sub/a.mtl;" MESH
                 "-o a.glb in/sub/a.obj 2> notes; grep -q outside notes; ! grep -q wood a.glb");
}

static void nothing_is_replaced_or_written_outside_the_output_tree(void **state) {
    (void)state;
    assert_shell(MAKE_TREE
                 "mkdir out elsewhere; ln -s ../elsewhere out/maps; echo mine > out/a.mtl;" MESH
                 "-o out in/sub/a.obj; cat out/a.mtl; ls elsewhere",
                 0,
                 "in/sub/a.obj: note: not copied: a.mtl (a different file has its name), "
                 "maps/o ak.png (a link leads out of the output's folder)\nmine\n");
}

static void the_first_input_gets_a_disputed_name(void **state) {
    (void)state;
    assert_shell(MAKE_TREE "mkdir two; cp in/sub/a.obj two/b.obj; echo 'newmtl red' > two/a.mtl;"
                           "yes 'v 1 2 3' | head -n 200000 >> in/sub/a.obj;" MESH
                           "-j4 -o out in/sub/a.obj two/b.obj; cmp in/sub/a.mtl out/a.mtl",
                 0, "two/b.obj: note: not copied: a.mtl (a different file has its name)\n");
}

static void glb_has_the_colours_and_embeds_the_images(void **state) {
    (void)state;
    assert_shell(MAKE_TREE MESH
                 "-o a.glb in/sub/a.obj; grep -ao '\"baseColorFactor[^}]*}' a.glb; tail -c 4 a.glb",
                 0, "\"baseColorFactor\":[1,0,0.5,1],\"baseColorTexture\":{\"index\":0}\nwood");
    assert_shell("echo 'not an image' > in/sub/b.tga; printf 'Ks 1 1 1\\nmap_Kd b.tga\\nmap_Ke "
                 "gone.png\\n' >> in/sub/a.mtl;" MESH "-o a.glb in/sub/a.obj",
                 0,
                 "in/sub/a.obj: note: not in a.glb: material Ks, b.tga (not PNG or JPEG)\n"
                 "in/sub/a.obj: note: missing: gone.png\n");
}

static void glb_past_4_gib_is_refused(void **state) {
    (void)state;
    assert_shell(MAKE_TREE "truncate -s 4G 'in/sub/maps/o ak.png';" MESH
                           "-o a.glb in/sub/a.obj 2> error || grep -o 'a GLB.*' error",
                 0, "a GLB file must be smaller than 4 GiB\n");
    assert_files("error in");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_FOLDER(libraries_and_textures_go_with_the_mesh),
        IN_FOLDER(a_ply_texture_is_copied_or_named_as_missing),
        IN_FOLDER(nothing_is_taken_from_outside_the_input_tree),
        IN_FOLDER(nothing_is_replaced_or_written_outside_the_output_tree),
        IN_FOLDER(the_first_input_gets_a_disputed_name),
        IN_FOLDER(glb_has_the_colours_and_embeds_the_images),
        IN_FOLDER(glb_past_4_gib_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
