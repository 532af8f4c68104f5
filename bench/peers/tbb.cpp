// oneTBB. Its limit on parallelism includes the caller.
#include "harness/recursion.h"

#include <deque>
#include <functional>
#include <oneapi/tbb/concurrent_queue.h>
#include <oneapi/tbb/flow_graph.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/parallel_invoke.h>
#include <oneapi/tbb/parallel_reduce.h>
#include <oneapi/tbb/parallel_scan.h>
#include <oneapi/tbb/parallel_sort.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>
#include <optional>

namespace {

using Range = tbb::blocked_range<size_t>;

// What lasts from run to run.
struct Shared {
    tbb::task_arena arena{static_cast<int>(trial.threads)};
    tbb::task_group_context context; // spares each fork and loop the making and binding of its own
    tbb::task_group posted;
    tbb::affinity_partitioner affinity;
    tbb::concurrent_bounded_queue<uint64_t> queue;
};
Shared *shared;

void spawn_range(size_t begin, size_t end) {
    tbb::task_group group;
    for (size_t i = begin; i < end; i++)
        group.run([i] { trial.job(i); });
    group.wait();
}

uint64_t run_jobs() {
    spawn_range(0, trial.size);
    return 0;
}

uint64_t run_jobs_from_four() {
    on_threads(PRODUCERS, [](unsigned index) {
        spawn_range(part_begin(index, PRODUCERS), part_begin(index + 1, PRODUCERS));
    });
    return 0;
}

uint64_t fib_by_groups(uint64_t n) {
    if (n < 2)
        return n;
    uint64_t forked = 0;
    tbb::task_group group;
    group.run([&forked, n] { forked = fib_by_groups(n - 2); });
    const uint64_t own = fib_by_groups(n - 1);
    group.wait();
    return own + forked;
}

uint64_t run_fib_by_groups() {
    return fib_by_groups(trial.size);
}

const char *const partitioners[] = {"static partitioner", "auto partitioner",
                                    "affinity partitioner", nullptr};

// The grain stops the adaptive partitioners from cutting cheap items too finely.
template <typename Algorithm>
uint64_t with_partitioner(Algorithm algorithm) {
    const Range all(0, trial.size, trial.size / (size_t{128} * trial.threads) + 1);
    if (trial.idiom == 0)
        return algorithm(all, tbb::static_partitioner());
    return trial.idiom == 1 ? algorithm(all, tbb::auto_partitioner())
                            : algorithm(all, shared->affinity);
}

void run_body(const Range &range) {
    trial.body(range.begin(), range.end());
}

uint64_t run_loop() {
    return with_partitioner([](const Range &all, auto &&partitioner) {
        tbb::parallel_for(all, &run_body, partitioner, shared->context);
        return uint64_t{0};
    });
}

const char *const nestings[] = {"static, outer loop only", "auto, both loops", nullptr};

uint64_t run_nested_loop() {
    const auto run_row = [](size_t row) {
        const Range all(part_begin(row, NESTED_ROWS), part_begin(row + 1, NESTED_ROWS), 1024);
        if (trial.idiom == 0)
            run_body(all);
        else
            tbb::parallel_for(all, &run_body, tbb::auto_partitioner(), shared->context);
    };
    const size_t first = 0, rows = NESTED_ROWS;
    if (trial.idiom == 0)
        tbb::parallel_for(first, rows, run_row, tbb::static_partitioner(), shared->context);
    else
        tbb::parallel_for(first, rows, run_row, tbb::auto_partitioner(), shared->context);
    return 0;
}

uint64_t run_reduce() {
    return with_partitioner([](const Range &all, auto &&partitioner) {
        const auto fold = [](const Range &range, uint64_t sum) {
            return sum + sum_floats(range.begin(), range.end());
        };
        return tbb::parallel_reduce(all, uint64_t{0}, fold, std::plus<>(), partitioner,
                                    shared->context);
    });
}

uint64_t run_scan() {
    const auto scan = [](const Range &range, uint32_t sum, bool is_final) {
        return is_final ? write_prefix_sums(range.begin(), range.end(), sum)
                        : sum + sum_terms(range.begin(), range.end());
    };
    tbb::parallel_scan(Range(0, trial.size, 2048), uint32_t{0}, scan, std::plus<>());
    return take_last_prefix_sum();
}

uint64_t run_sort() {
    tbb::parallel_sort(trial.keys, trial.keys + trial.size,
                       [compare = trial.compare](const uint64_t &a, const uint64_t &b) {
                           return compare(&a, &b, nullptr) < 0;
                       });
    return 0;
}

uint64_t run_lambda_sort() {
    tbb::parallel_sort(trial.keys, trial.keys + trial.size,
                       [](uint64_t a, uint64_t b) { return a < b; });
    return 0;
}

using tbb::flow::continue_msg;
using PlainNode = tbb::flow::continue_node<continue_msg>;
using LightNode = tbb::flow::continue_node<continue_msg, tbb::flow::lightweight>;

template <typename Node>
void build_and_run_wavefront() {
    const size_t side = trial.size;
    tbb::flow::graph graph;
    std::deque<Node> nodes;
    for (size_t row = 0; row < side; row++) {
        for (size_t column = 0; column < side; column++) {
            Node &node = nodes.emplace_back(graph, [=](continue_msg message) noexcept {
                grid_cell(row, column);
                return message;
            });
            if (row > 0)
                tbb::flow::make_edge(nodes[(row - 1) * side + column], node);
            if (column > 0)
                tbb::flow::make_edge(nodes[row * side + column - 1], node);
        }
    }
    nodes.front().try_put(continue_msg());
    graph.wait_for_all();
}

const char *const node_policies[] = {"continue_node", "lightweight continue_node", nullptr};

uint64_t run_wavefront() {
    if (trial.idiom == 0)
        build_and_run_wavefront<PlainNode>();
    else
        build_and_run_wavefront<LightNode>();
    return 0;
}

template <typename Node>
class Graph {
public:
    Graph() {
        for (size_t i = 0; i < trial.node_count; i++) {
            nodes.emplace_back(graph, [i](continue_msg message) noexcept {
                trial.job(i);
                return message;
            });
        }
        for (size_t i = 0; i < trial.edge_count; i++)
            tbb::flow::make_edge(nodes[trial.edges[i].before], nodes[trial.edges[i].after]);
    }

    uint64_t run() {
        nodes.front().try_put(continue_msg());
        graph.wait_for_all();
        return 0;
    }

private:
    tbb::flow::graph graph;
    std::deque<Node> nodes;
};

std::optional<Graph<PlainNode>> plain_graph;
std::optional<Graph<LightNode>> light_graph;

void build_graphs() {
    plain_graph.emplace();
    light_graph.emplace();
}

uint64_t run_graph() {
    return trial.idiom == 0 ? plain_graph->run() : light_graph->run();
}

void destroy_graphs() {
    plain_graph.reset();
    light_graph.reset();
}

uint64_t run_channel() {
    on_threads(2, [](unsigned index) {
        uint64_t digest = 0;
        for (uint64_t i = 0, item = 0; i < trial.size; i++) {
            if (index == 0) {
                shared->queue.pop(item);
                digest = sequence_next(digest, item);
            } else {
                shared->queue.push(i);
            }
        }
        tally_add(digest);
    });
    return 0;
}

const char *const ways_to_post[] = {"task_group::run", "task_arena::enqueue", nullptr};

uint64_t run_latency() {
    const uint64_t samples =
        trial.idiom == 0 ? sample_latency([] { shared->posted.run(&latency_arrived); }, nullptr)
                         : sample_latency([] { shared->arena.enqueue(&latency_arrived); }, nullptr);
    shared->posted.wait();
    return samples;
}

void host(void (*measure)()) {
    const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, trial.threads);
    Shared state;
    state.queue.set_capacity(CHANNEL_CAPACITY);
    shared = &state;
    state.arena.execute([measure] { measure(); });
    shared = nullptr;
}

constexpr entry entries[] = {
    way(KIND_JOBS, run_jobs),
    way(KIND_COARSE_JOBS, run_jobs),
    way(KIND_JOBS_FROM_FOUR, run_jobs_from_four),
    way(KIND_FIB_JOIN, run_fib),
    way(KIND_FIB_HANDLES, run_fib_by_groups),
    way(KIND_QUEENS, run_queens),
    way(KIND_TREE, run_tree),
    way(KIND_LOOP, run_loop, partitioners),
    way(KIND_NESTED_LOOP, run_nested_loop, nestings),
    way(KIND_REDUCE, run_reduce, partitioners),
    way(KIND_SCAN, run_scan),
    way(KIND_SORT, run_sort),
    way(KIND_LAMBDA_SORT, run_lambda_sort),
    way(KIND_WAVEFRONT, run_wavefront, node_policies),
    {KIND_GRAPH, run_graph, node_policies, build_graphs, destroy_graphs},
    way(KIND_CHANNEL, run_channel),
    way(KIND_LATENCY, run_latency, ways_to_post),
    way(KIND_NONE, nullptr),
};

} // namespace

static inline void fork_join(void (*function)(void *), void *first, void *second) {
    tbb::parallel_invoke([=] { function(second); }, [=] { function(first); }, shared->context);
}

const struct peer peer = {entries, host, nullptr};
