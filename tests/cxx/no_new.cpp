// Counts calls of operator new, to show that a small task makes none.
#include "cxx/test.hpp"

#include <array>

static std::atomic<size_t> calls_of_new{0};

__attribute__((noinline)) void *operator new(size_t size) {
    calls_of_new++;
    void *memory = malloc(size);
    return memory ? memory : throw std::bad_alloc();
}
__attribute__((noinline)) void operator delete(void *memory) noexcept {
    free(memory);
}
__attribute__((noinline)) void operator delete(void *memory, size_t) noexcept {
    free(memory);
}
// The library asks for its large objects in this form.
void *operator new(size_t size, std::align_val_t alignment, const std::nothrow_t &) noexcept {
    calls_of_new++;
    return operator new(size, alignment);
}

TEST(only_a_large_lambda_calls_new) {
    auto owned = std::make_unique<int>(1);
    const auto shared = std::make_shared<int>(2);
    const size_t before = calls_of_new;
    const auto plain = [four = std::array<int64_t, 4>{1, 2, 3, 4}] { return four[3]; };
    assert_int_equal(the_pool().submit(plain).get(), 4);
    assert_int_equal(the_loop().start(plain).get(), 4);
    auto move_only = [own = std::move(owned), shared]() mutable { return std::move(own); };
    owned = the_pool().submit(std::move(move_only)).get();
    the_pool().submit([largest = std::array<char, 240>{}] { return largest; }).get();
    assert_int_equal(calls_of_new, before);

    the_pool().submit([large = std::array<char, 300>{}] { return large[0]; }).get();
    assert_int_equal(calls_of_new, before + 1);
}
