// Taskflow. A thread that waits from outside runs no tasks, so the measurement is itself a task,
// on one of as many workers as there may be running threads.
#include "harness/recursion.h"

#include <functional>
#include <optional>
#include <taskflow/algorithm/for_each.hpp>
#include <taskflow/algorithm/reduce.hpp>
#include <taskflow/algorithm/scan.hpp>
#include <taskflow/algorithm/sort.hpp>
#include <taskflow/taskflow.hpp>
#include <utility>
#include <vector>

namespace {

using Range = tf::IndexRange<size_t>;

tf::Executor *executor;

// Built once and run often: one for each idiom.
std::vector<tf::Taskflow> flows;
uint64_t sum;

uint64_t run_flow() {
    executor->corun(flows[trial.idiom]);
    return std::exchange(sum, 0);
}

uint64_t run_jobs() {
    tf::TaskGroup group = executor->task_group();
    for (size_t i = 0; i < trial.size; i++)
        group.silent_async([i] { trial.job(i); });
    group.corun();
    return 0;
}

uint64_t run_jobs_from_four() {
    on_threads(PRODUCERS, [](unsigned index) {
        const size_t end = part_begin(index + 1, PRODUCERS);
        for (size_t i = part_begin(index, PRODUCERS); i < end; i++)
            executor->silent_async([i] { trial.job(i); });
    });
    executor->wait_for_all();
    return 0;
}

const char *const partitioners[] = {"static partitioner", "guided partitioner",
                                    "dynamic partitioner", nullptr};

// The grain stops the adaptive partitioners from cutting cheap items too finely.
template <typename Builder>
void build_with_each_partitioner(size_t items, Builder build) {
    const size_t grain = items / (size_t{128} * trial.threads) + 1;
    build(flows.emplace_back(), tf::StaticPartitioner<>());
    build(flows.emplace_back(), tf::GuidedPartitioner<>(grain));
    build(flows.emplace_back(), tf::DynamicPartitioner<>(grain));
}

void build_loops() {
    build_with_each_partitioner(trial.size, [](tf::Taskflow &flow, auto partitioner) {
        const auto body = [](Range range) { trial.body(range.begin(), range.end()); };
        flow.for_each_by_index(Range(0, trial.size, 1), body, partitioner);
    });
}

// The inner loop is serial, as in OpenMP.
void build_outer_loops() {
    build_with_each_partitioner(NESTED_ROWS, [](tf::Taskflow &flow, auto partitioner) {
        const auto run_row = [](size_t row) {
            trial.body(part_begin(row, NESTED_ROWS), part_begin(row + 1, NESTED_ROWS));
        };
        flow.for_each_index(size_t{0}, size_t{NESTED_ROWS}, size_t{1}, run_row, partitioner);
    });
}

void build_reductions() {
    build_with_each_partitioner(trial.size, [](tf::Taskflow &flow, auto partitioner) {
        const auto fold = [](Range range, std::optional<uint64_t> partial) {
            return partial.value_or(0) + sum_floats(range.begin(), range.end());
        };
        flow.reduce_by_index(Range(0, trial.size, 1), sum, fold, std::plus<>(), partitioner);
    });
}

// Taskflow's scan takes no function for a block, so its loops are its own.
void build_scan() {
    flows.emplace_back().inclusive_scan(trial.terms, trial.terms + trial.size, trial.prefix_sums,
                                        std::plus<>());
}

uint64_t run_scan() {
    run_flow();
    return take_last_prefix_sum();
}

void build_sort() {
    flows.emplace_back().sort(trial.keys, trial.keys + trial.size,
                              [compare = trial.compare](const uint64_t &a, const uint64_t &b) {
                                  return compare(&a, &b, nullptr) < 0;
                              });
}

// With std::less on numbers, Taskflow partitions without branches.
void build_inlined_sort() {
    flows.emplace_back().sort(trial.keys, trial.keys + trial.size, std::less<uint64_t>());
}

void build_graph() {
    tf::Taskflow &flow = flows.emplace_back();
    std::vector<tf::Task> nodes;
    nodes.reserve(trial.node_count);
    for (size_t i = 0; i < trial.node_count; i++)
        nodes.push_back(flow.emplace([i] { trial.job(i); }));
    for (size_t i = 0; i < trial.edge_count; i++)
        nodes[trial.edges[i].before].precede(nodes[trial.edges[i].after]);
}

// In both wavefronts, `latest` holds each column's newest cell.
void wavefront_as_a_flow() {
    tf::Taskflow flow;
    std::vector<tf::Task> latest(trial.size);
    for (size_t row = 0; row < trial.size; row++) {
        for (size_t column = 0; column < trial.size; column++) {
            tf::Task cell = flow.emplace([=] { grid_cell(row, column); });
            if (row > 0)
                cell.succeed(latest[column]);
            if (column > 0)
                cell.succeed(latest[column - 1]);
            latest[column] = cell;
        }
    }
    executor->corun(flow);
}

void wavefront_as_it_is_built() {
    tf::TaskGroup group = executor->task_group();
    std::vector<tf::AsyncTask> latest(trial.size);
    for (size_t row = 0; row < trial.size; row++) {
        for (size_t column = 0; column < trial.size; column++) {
            tf::AsyncTask *above = &latest[column];
            *above = group.silent_dependent_async([=] { grid_cell(row, column); },
                                                  above - (column > 0), above + (row > 0));
        }
    }
    group.corun();
}

const char *const graph_kinds[] = {"tf::Taskflow", "dependent_async", nullptr};

uint64_t run_wavefront() {
    if (trial.idiom == 0)
        wavefront_as_a_flow();
    else
        wavefront_as_it_is_built();
    return 0;
}

uint64_t run_latency() {
    return sample_latency([] { executor->silent_async([] { latency_arrived(); }); }, nullptr);
}

void host(void (*measure)()) {
    tf::Executor workers(trial.threads);
    executor = &workers;
    if (trial.workload->kind == KIND_JOBS_FROM_FOUR)
        measure();
    else
        workers.async(measure).get();
    workers.wait_for_all();
    executor = nullptr;
}

constexpr entry entries[] = {
    way(KIND_JOBS, run_jobs),
    way(KIND_COARSE_JOBS, run_jobs),
    way(KIND_JOBS_FROM_FOUR, run_jobs_from_four),
    way(KIND_FIB_JOIN, run_fib),
    way(KIND_FIB_HANDLES, run_fib), // a task group is the handle
    way(KIND_QUEENS, run_queens),
    way(KIND_TREE, run_tree),
    {KIND_LOOP, run_flow, partitioners, build_loops, nullptr},
    {KIND_NESTED_LOOP, run_flow, partitioners, build_outer_loops, nullptr},
    {KIND_REDUCE, run_flow, partitioners, build_reductions, nullptr},
    {KIND_SCAN, run_scan, nullptr, build_scan, nullptr},
    {KIND_SORT, run_flow, nullptr, build_sort, nullptr},
    {KIND_LAMBDA_SORT, run_flow, nullptr, build_inlined_sort, nullptr},
    {KIND_GRAPH, run_flow, nullptr, build_graph, nullptr},
    way(KIND_WAVEFRONT, run_wavefront, graph_kinds),
    way(KIND_LATENCY, run_latency),
    way(KIND_NONE, nullptr),
};

} // namespace

static inline void fork_join(void (*function)(void *), void *first, void *second) {
    tf::TaskGroup group = executor->task_group();
    group.silent_async([=] { function(second); });
    function(first);
    group.corun();
}

const struct peer peer = {entries, host, nullptr};
