// bobbin::graph.
#include "cxx/test.hpp"

TEST(a_graph_runs_its_lambdas_in_order_each_time) {
    size_t count = 0;
    std::atomic<size_t> visited{0};
    bobbin::graph steps(the_pool());
    const int last =
        steps.add("last", [&, own = witness("freed")] { tell("%zu", visited.load()); });
    const int first = steps.add("first", [&] { count += 100; });
    const int each = steps.add_for("each", &count, [&](size_t) { visited++; });
    steps.order(first, each);
    steps.order(each, last);
    steps.run().get();
    steps.run().get();
    { const bobbin::graph moved = std::move(steps); }
    assert_story("100 300 freed");
}

TEST(a_run_throws_the_exception_of_its_first_failed_node) {
    const size_t count = 1000;
    bool loop_fails = true;
    bobbin::graph steps(the_pool());
    steps.add("fine", [] {});
    steps.add_for("loop", &count, [&](size_t) { loop_fails ? throw_text("loop") : void(); });
    const int failing = steps.add("failing", [] { throw_text("node"); });
    steps.order(failing, steps.add("skipped", [] { tell("skipped"); }));
    assert_throws(steps.run().get(), "loop");
    loop_fails = false;
    assert_throws(steps.run().get(), "node");
    assert_story("");
}

TEST(destroying_a_graph_ends_its_detached_run) {
    std::atomic<bool> begun{false};
    {
        bobbin::graph steps(the_pool());
        steps.add("long", [&] {
            run_until_cancelled(begun);
            tell("ended");
        });
        steps.run().detach();
        wait_for_flag(begun);
        assert_throws(steps.run().get(), "invalid argument");
        assert_report(BOBBIN_INVALID, "bobbin_graph_run");
    }
    assert_story("ended");
}
