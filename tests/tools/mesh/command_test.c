/* bobbin mesh as its users run it. */
#include "tools/shell.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#define MAKE_A "printf 'v 0 0 0\\nv 1 0 0\\nv 0 1 0\\nf 1 2 3\\n' > a.obj; "
#define MAKE_LARGE "yes 'v 1.5 2.5 3.5' | head -n 100000 > large.obj; "
#define FIGURES                                                                                    \
    "\"vertices\":3,\"faces\":1,\"triangles\":1,\"min\":[0,0,0],\"max\":[1,1,0],\"area\":0.5}\n"
#define NAMES " | cut -d'\"' -f4,8"
#define USAGE(text) "bobbin mesh: " text "\nTry 'bobbin mesh --help'.\n"

static void figures_are_printed_after_the_transform(void **state) {
    (void)state;
    assert_shell(MAKE_A "bobbin mesh --scale 0.1,3,1 --translate -1,0,2 a.obj", 0,
                 "a.obj\n  format     obj\n  vertices   3\n  faces      1\n  triangles  1\n"
                 "  min        -1 0 2\n  max        -0.9 3 2\n  area       0.15\n");
    assert_shell(
        "echo '#' > b.obj; bobbin mesh --json a.obj b.obj", 0,
        "{\"file\":\"a.obj\",\"format\":\"obj\"," FIGURES
        "{\"file\":\"b.obj\",\"format\":\"obj\",\"vertices\":0,\"faces\":0,\"triangles\":0,"
        "\"min\":null,\"max\":null,\"area\":0}\n");
}

static void the_format_comes_from_the_name_or_the_option(void **state) {
    (void)state;
    assert_shell(MAKE_A "{ bobbin mesh -o b.STL a.obj; bobbin mesh --ascii -o c.Ply a.obj;"
                        "bobbin mesh --format ply --byte-order big -o d.obj a.obj; } > /dev/null;"
                        "bobbin mesh --json b.STL c.Ply d.obj" NAMES,
                 0, "b.STL\"stl-binary\nc.Ply\"ply-ascii\nd.obj\"ply-binary-be\n");
}

static void meshes_pass_through_pipes(void **state) {
    (void)state;
    assert_shell(MAKE_A
                 "cat a.obj | bobbin mesh --format stl -o - - 2> figures | bobbin mesh --json -;"
                 "head -n 1 figures",
                 0, "{\"file\":\"-\",\"format\":\"stl-binary\"," FIGURES "-\n");
}

static void a_file_can_replace_itself(void **state) {
    (void)state;
    assert_shell(MAKE_A "bobbin mesh --scale 2 -o a.obj a.obj > /dev/null; cat a.obj", 0,
                 "v 0 0 0\nv 2 0 0\nv 0 2 0\nf 1 2 3\n");
    assert_files("a.obj");
}

static void a_bad_file_does_not_stop_the_others(void **state) {
    (void)state;
    assert_shell(MAKE_A
                 "printf 'v 0 0 0\\nv 1 x 0\\n' > bad.obj; mkdir out; echo old > out/bad.obj;"
                 "bobbin mesh --json -o out bad.obj gone.obj a.obj",
                 1,
                 "{\"file\":\"bad.obj\",\"line\":2,\"error\":\"'x' in a vertex is not a number\"}\n"
                 "{\"file\":\"gone.obj\",\"error\":\"cannot open: No such file or directory\"}\n"
                 "{\"file\":\"a.obj\",\"format\":\"obj\"," FIGURES);
    assert_shell("ls -A out; cat out/bad.obj", 0, "a.obj\nbad.obj\nold\n");
}

static void a_conversion_says_in_one_line_what_it_drops(void **state) {
    (void)state;
    assert_shell(MAKE_A
                 "printf 'vt 0 0\\nusemtl oak\\n' >> a.obj; bobbin mesh -o a.stl a.obj > /dev/null",
                 0, "a.obj: note: not in a.stl: texture coordinates, materials\n");
}

static void json_has_notes_in_an_array_and_errors_on_standard_error(void **state) {
    (void)state;
    assert_shell(MAKE_A "printf 'f 1 2\\nusemtl oak\\n' >> a.obj;"
                        "bobbin mesh --json -o a.stl a.obj | grep -o '\"area.*'",
                 0,
                 "\"area\":0.5,\"notes\":[\"ignored: faces with fewer than three corners\","
                 "\"not in a.stl: materials\"]}\n");
    assert_shell("bobbin mesh --json --strict a.obj 2> error || cut -d, -f1,2 error", 0,
                 "{\"file\":\"a.obj\",\"line\":5\n");
}

static void the_check_adds_to_the_figures(void **state) {
    (void)state;
    assert_shell(MAKE_A "bobbin mesh --check a.obj | tail -n 7", 0,
                 "  open_edges         3\n  nonmanifold_edges  0\n  flipped_edges      0\n"
                 "  degenerate_faces   0\n  parts              1\n  watertight         no\n"
                 "  volume             none\n");
    assert_shell("printf 'v 0 0 -3\\nf 1 4 2\\nf 2 4 3\\nf 3 4 1\\n' >> a.obj;"
                 "bobbin mesh --check --json a.obj | grep -o '\"open.*'",
                 0,
                 "\"open_edges\":0,\"nonmanifold_edges\":0,\"flipped_edges\":0,"
                 "\"degenerate_faces\":0,\"parts\":1,\"watertight\":true,\"volume\":0.5}\n");
}

static void a_named_gzip_file_is_read_and_written(void **state) {
    (void)state;
    assert_quiet(
        MAKE_A MAKE_LARGE
        "mkdir in; cat large.obj a.obj > both.obj;"
        "{ gzip < large.obj; gzip < a.obj; } > in/both.obj.gz; exec > /dev/null;"
        "bobbin mesh -o plain.obj in/both.obj.gz; cmp plain.obj both.obj;"
        "bobbin mesh -j1 -o one.obj.gz both.obj; gunzip < one.obj.gz | cmp - both.obj;"
        "bobbin mesh -j8 --chunk-size 999 -o two.obj.gz both.obj; cmp one.obj.gz two.obj.gz;"
        "bobbin mesh --format ply -o out/ in/both.obj.gz; bobbin mesh -o both.ply both.obj;"
        "gunzip < out/both.ply.gz | cmp - both.ply");
    assert_shell("head -c -4 one.obj.gz | bobbin mesh -", 1, "-: the gzip data is cut off\n");
    assert_shell("touch in/a.glb; bobbin mesh in", 1,
                 "bobbin mesh: note: passed over 2 files not named .obj, .stl or .ply\n"
                 "in: the folder has no OBJ, STL or PLY files\n");
}

/* The compressor takes 16 MiB at a time, and must end the stream even if nothing is left. */
static void gzip_output_may_end_on_a_block(void **state) {
    (void)state;
    assert_quiet("yes '# 456789abcdefghijklmnopqrstuvw' | head -c 16777216 > a.obj;"
                 "bobbin mesh -o b.obj.gz a.obj > /dev/null; gunzip < b.obj.gz | cmp - a.obj");
}

static void a_folder_is_mirrored_in_order(void **state) {
    (void)state;
    assert_quiet(MAKE_A "mkdir -p in/sub empty; cp a.obj in/z.OBJ; cp a.obj in/sub/b.obj;"
                        "touch in/notes.txt in/._z.obj; ln -s .. in/sub/up");
    for (int run = 0; run < 2; run++)
        assert_shell(
            "bobbin mesh --json --format ply -o in/out in" NAMES "; find in/out -type f | sort", 0,
            "{\"notes\":[\"passed over 1 file not named .obj, .stl or .ply\"]}\n"
            "in/sub/b.obj\"obj\nin/z.OBJ\"obj\nin/out/sub/b.ply\nin/out/z.ply\n");
    assert_shell("bobbin mesh empty", 1, "empty: the folder has no OBJ, STL or PLY files\n");
}

static void many_files_keep_their_order_at_any_thread_count(void **state) {
    (void)state;
    assert_quiet(MAKE_LARGE
                 "echo large.obj > list; for i in $(seq 150); do echo v $i 0 0 > $i.obj;"
                 "echo $i.obj >> list; done;"
                 "for j in 1 2 8; do bobbin mesh -j$j --json --scale 0.3 -o out$j "
                 "--files-from list > figures$j; cmp figures1 figures$j; diff -r out1 out$j; done;"
                 "cut -d'\"' -f4 figures8 | cmp - list");
}

static void lists_may_come_from_windows_or_from_find(void **state) {
    (void)state;
    assert_shell(
        MAKE_A
        "cp a.obj 'b c.obj';"
        "printf '\\357\\273\\277a.obj\\r\\n\\r\\nb c.obj' | bobbin mesh --json --files-from -" NAMES
        "; printf 'b c.obj\\0' | bobbin mesh --json -0 --files-from -" NAMES,
        0, "a.obj\"obj\nb c.obj\"obj\nb c.obj\"obj\n");
}

static void clashing_outputs_are_refused_before_any_work(void **state) {
    (void)state;
    assert_shell(
        MAKE_A "mkdir x; cp a.obj b.obj; cp a.obj x/a.obj; bobbin mesh -o out b.obj a.obj x/a.obj",
        2, USAGE("'a.obj' and 'x/a.obj' would both be written to 'out/a.obj'"));
    assert_shell("bobbin mesh -o c.obj a.obj b.obj", 2,
                 USAGE("'c.obj' is one file, but there are 2 inputs; give -o a folder"));
    assert_shell("ln -s ../b.obj x/link.obj; cp a.obj link.obj; bobbin mesh -o x link.obj b.obj", 2,
                 USAGE("the output of 'link.obj' would replace the input 'b.obj'"));
    assert_files("a.obj b.obj link.obj x");
}

static void wrong_usage_has_status_2(void **state) {
    (void)state;
    assert_quiet(MAKE_A
                 "for options in '--scale 1,5' '--scale 0' '--scale nan' '--scale 2 --scale 3' "
                 "'--rotate 90' '--translate 1,2,3,4' --weld=-1 '--format fbx -o b' '-o b.fbx' "
                 "'-o b.fbx.gz' '--ascii -o b.glb' '--split -o b.obj' '--crease 181' "
                 "--ascii '--byte-order big -o b.stl' -j0 '--chunk-size 0' --nonsense '- -'; do "
                 "status=0; bobbin mesh $options a.obj 2> error || status=$?;"
                 "test $status = 2 -a -s error || echo $options; done");
    assert_shell("bobbin mesh", 2,
                 USAGE("no input; name a file, a folder, or - for standard input"));
    assert_files("a.obj error");
}

static void odd_names_and_contents_stay_text(void **state) {
    (void)state;
    assert_shell(MAKE_A
                 "name=$(printf 'x\"\\033[2J\\n.obj'); mv a.obj \"$name\";"
                 "bobbin mesh \"$name\" | sed -n 1p; bobbin mesh --json \"$name\" | cut -d, -f1;"
                 "printf 'v 0 0 \\033[2J\\n' > b.obj; bobbin mesh b.obj",
                 1,
                 "x\"\\x1b[2J\\n.obj\n{\"file\":\"x\\\"\\u001b[2J\\n.obj\"\n"
                 "b.obj:1: '\\x1b[2J' in a vertex is not a number\n");
}

static void a_failed_write_leaves_nothing(void **state) {
    (void)state;
    assert_shell(MAKE_LARGE "ulimit -f 100; bobbin mesh -o out.obj large.obj", 1,
                 "large.obj: cannot write out.obj: File too large\n");
    assert_files("large.obj");
    assert_shell("bobbin mesh -o /dev/full large.obj", 1,
                 "large.obj: cannot write /dev/full: No space left on device\n");
}

static void a_closed_pipe_ends_quietly(void **state) {
    (void)state;
    assert_shell(MAKE_LARGE "bobbin mesh -o - large.obj | head -n 1", 0, "v 1.5 2.5 3.5\n");
}

/* The command has opened the pipe, and so is at work, once the test's own open returns. */
static void ctrl_c_stops_the_batch_and_leaves_no_partial_file(void **state) {
    (void)state;
    assert_quiet(MAKE_LARGE "mkfifo slow.obj; mkdir out");
    int log = open("log", O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    pid_t child = shell_start("exec bobbin mesh --chunk-size 64 -o out slow.obj large.obj",
                              STDIN_FILENO, log);
    int feed = open("slow.obj", O_WRONLY | O_CLOEXEC);

    kill(child, SIGINT);

    assert_int_equal(shell_wait(child), -SIGINT);
    assert_quiet(
        "cat log; if cmp -s large.obj out/large.obj; then rm out/large.obj; fi; ls -A out");
    close(feed);
    close(log);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_FOLDER(figures_are_printed_after_the_transform),
        IN_FOLDER(the_format_comes_from_the_name_or_the_option),
        IN_FOLDER(meshes_pass_through_pipes),
        IN_FOLDER(a_file_can_replace_itself),
        IN_FOLDER(a_bad_file_does_not_stop_the_others),
        IN_FOLDER(a_conversion_says_in_one_line_what_it_drops),
        IN_FOLDER(json_has_notes_in_an_array_and_errors_on_standard_error),
        IN_FOLDER(the_check_adds_to_the_figures),
        IN_FOLDER(a_named_gzip_file_is_read_and_written),
        IN_FOLDER(gzip_output_may_end_on_a_block),
        IN_FOLDER(a_folder_is_mirrored_in_order),
        IN_FOLDER(many_files_keep_their_order_at_any_thread_count),
        IN_FOLDER(lists_may_come_from_windows_or_from_find),
        IN_FOLDER(clashing_outputs_are_refused_before_any_work),
        IN_FOLDER(wrong_usage_has_status_2),
        IN_FOLDER(odd_names_and_contents_stay_text),
        IN_FOLDER(a_failed_write_leaves_nothing),
        IN_FOLDER(a_closed_pipe_ends_quietly),
        IN_FOLDER(ctrl_c_stops_the_batch_and_leaves_no_partial_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
