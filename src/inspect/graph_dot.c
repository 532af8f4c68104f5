/* bobbin_graph_write_dot. */
#include "graph/structure.h"
#include "inspect/text.h"

static void dot_write_node(FILE *out, unsigned index, const struct graph_node *node) {
    fprintf(out, "  %u [shape=%s", index, node->fn ? "box" : "box3d");
    if (node->name) {
        fputs(", label=", out);
        text_quote_for_dot(out, node->name);
    }
    fputs("];\n", out);
}

int bobbin_graph_write_dot(const bobbin_graph *graph, FILE *out) {
    if (!graph || !out)
        return fail_call(graph ? graph->pool : NULL, BOBBIN_INVALID, __func__,
                         graph ? "the stream is NULL" : "the graph is NULL");
    fputs("digraph {\n", out);
    for (unsigned index = 0; index < graph->node_count; index++)
        dot_write_node(out, index, &graph->nodes[index]);
    for (size_t index = 0; index < graph->edge_count; index++)
        fprintf(out, "  %u -> %u;\n", (unsigned)graph->edges[index].before,
                (unsigned)graph->edges[index].after);
    fputs("}\n", out);
    return text_flush(graph->pool, out, __func__);
}
