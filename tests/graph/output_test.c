/* How a graph's nodes appear in DOT output, dumps and traces. */
#include "support/test.h"

/* Closes the stream. The text lasts until the next call. */
static const char *written_to(FILE *stream) {
    static char text[1 << 14];
    rewind(stream);
    text[fread(text, 1, sizeof text - 1, stream)] = '\0';
    fclose(stream);
    return text;
}

static int do_nothing(void *unused, size_t begin, size_t end, unsigned lane) {
    (void)unused, (void)begin, (void)end, (void)lane;
    return BOBBIN_OK;
}

TEST(dot_output_has_every_node_and_order_and_names_stay_text) {
    static const size_t count = 0;
    char name[] = "say \"hi\" \\N &lt;\n\xff";
    bobbin_graph *graph = bobbin_graph_create(world.pool);
    bobbin_graph_add(graph, name, return_number, NULL);
    name[0] = 'X';
    bobbin_graph_add_for(graph, NULL, &count, 0, do_nothing, NULL);
    bobbin_graph_order(graph, 1, 0);
    FILE *stream = open_temporary_file();
    assert_ok(bobbin_graph_write_dot(graph, stream));
    assert_string_equal(
        written_to(stream),
        "digraph {\n"
        "  0 [shape=box, label=\"say \\\"hi\\\" \\\\N &amp;lt;\\\\u000a\\\\ufffd\"];\n"
        "  1 [shape=box3d];\n"
        "  1 -> 0;\n"
        "}\n");
    bobbin_graph_destroy(graph);
}

TEST(a_dump_and_a_trace_name_the_nodes_that_run) {
    use_workers(2);
    struct gate gate = {0};
    bobbin_graph *graph = bobbin_graph_create(world.pool);
    bobbin_graph_add(graph, "physics", pass_gate, &gate);
    bobbin_graph_add(graph, "animation", pass_gate, &gate);
    bobbin_graph_order(graph, 0, bobbin_graph_add(graph, "render", return_number, NULL));
    assert_ok(bobbin_trace_start(world.pool));
    const bobbin_task run = bobbin_graph_run(graph, WITH(.name = "frame"));
    latch_wait(&gate.entered, 2);
    FILE *stream = open_temporary_file();
    assert_ok(bobbin_dump(world.pool, stream));
    const char *text = written_to(stream);
    assert_true(strstr(text, "running \"physics\", \"animation\"\n") ||
                strstr(text, "running \"animation\", \"physics\"\n"));
    latch_raise(&gate.opened);
    assert_ends(run, BOBBIN_OK);

    stream = open_temporary_file();
    assert_ok(bobbin_trace_stop(world.pool, stream));
    text = written_to(stream);
    assert_true(strstr(text, "\"physics\"") && strstr(text, "\"animation\"") &&
                strstr(text, "\"render\""));
    bobbin_graph_destroy(graph);
}
