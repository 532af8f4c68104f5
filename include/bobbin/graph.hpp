// A graph of lambdas that is built once and run often.
#ifndef BOBBIN_GRAPH_HPP
#define BOBBIN_GRAPH_HPP

#include <bobbin/graph.h>
#include <bobbin/parallel.hpp>

namespace bobbin {
inline namespace BOBBIN_CXX_BUILD {
namespace detail {

// The argument of a node. It begins with the pointer that bobbin/binding.h asks for.
struct node_argument {
    // Returns the status of `call`, and keeps its exception until a later one replaces it.
    template <typename Call>
    int run(Call &&call) noexcept {
        exception_holder thrown;
        const int code = catching(thrown, call);
        const bobbin_result encoded = encode_failure(code, thrown);
        if (encoded.status == BOBBIN_EXCEPTION_ATTACHED)
            replace(static_cast<bobbin_exception *>(encoded.value.ptr));
        return encoded.status;
    }
    // Several ranges of one loop may throw at once.
    void replace(bobbin_exception *newer) noexcept {
        take_exception(__atomic_exchange_n(&exception, newer, __ATOMIC_ACQ_REL));
    }
    bobbin_exception *exception = nullptr;
};

template <typename Body>
struct graph_node : node_argument {
    explicit graph_node(Body &&from) : body(std::move(from)) {
    }
    static graph_node &of(void *argument) noexcept {
        return static_cast<graph_node &>(*static_cast<node_argument *>(argument));
    }
    static bobbin_result run_once(void *argument) noexcept {
        graph_node &own = of(argument);
        return bobbin_fail(own.run([&] { return status_of(own.body); }));
    }
    static int run_items(void *argument, std::size_t begin, std::size_t end,
                         unsigned lane) noexcept {
        graph_node &own = of(argument);
        return own.run([&] { return run_range(own.body, begin, end, lane); });
    }
    static void free(void *argument) noexcept {
        of(argument).replace(nullptr);
        delete &of(argument);
    }
    Body body;
};

} // namespace detail

// Owns a graph and its nodes' lambdas; bobbin/graph.h has the rules. A body returns void or a
// status. Destroying the graph cancels a run that has not ended, and waits for it.
class graph {
public:
    explicit graph(pool_ref where) : handle_(detail::created(bobbin_graph_create(where.handle()))) {
    }
    graph(graph &&) noexcept = default;

    // Each returns the new node's index. Without exceptions, a failure is a negative status.
    template <typename Body>
    int add(const char *name, Body body) {
        return added(bobbin_graph_add(handle(), name, detail::graph_node<Body>::run_once,
                                      keep(std::move(body))));
    }
    // A parallel_for. It reads *count each time that it starts.
    template <typename Body>
    int add_for(const char *name, const std::size_t *count, Body body, std::size_t grain = 0) {
        return added(bobbin_graph_add_for(handle(), name, count, grain,
                                          detail::graph_node<Body>::run_items,
                                          keep(std::move(body))));
    }
    status order(int before, int after) {
        return detail::check(bobbin_graph_order(handle(), before, after));
    }

    // Starts a run. Its get() throws the failure of the failed node that was added first.
    task<> run(const options &how = {}) {
        const bobbin_options fields = how.fields();
        const bobbin_task started = bobbin_graph_run(handle(), &fields);
        // A refused run has no record, and the latest one may still be going.
        if (started.record)
            latest_run_ = task<>::adopt(bobbin_retain(started));
        return task<>::adopt(started);
    }

    status write_dot(FILE *out) const {
        return detail::check(bobbin_graph_write_dot(handle(), out));
    }
    // For calls of the C interface, which may add nodes too.
    bobbin_graph *handle() const noexcept {
        return handle_.get();
    }
    explicit operator bool() const noexcept {
        return handle_ != nullptr;
    }

private:
    struct destroy_graph {
        void operator()(bobbin_graph *owned) const noexcept {
            bobbin_graph_destroy(owned);
        }
    };
    template <typename Body>
    void *keep(Body body) {
        using node = detail::graph_node<Body>;
        std::unique_ptr<void, bobbin_callback> made(
            static_cast<detail::node_argument *>(new node(std::move(body))), node::free);
        return nodes_.emplace_back(std::move(made)).get();
    }
    int added(int index) {
        if (index < 0) {
            nodes_.pop_back();
            detail::check(index);
        }
        return index;
    }

    // Destroyed from the last to the first.
    std::vector<std::unique_ptr<void, bobbin_callback>> nodes_;
    std::unique_ptr<bobbin_graph, destroy_graph> handle_;
    task<> latest_run_;
};

} // namespace BOBBIN_CXX_BUILD
} // namespace bobbin

#endif
