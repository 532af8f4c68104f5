/* What the library falls back on when the kernel refuses a call. The linker sends those here. */
#include "inspect/peek.h"
#include "os/os.h"
#include "support/test.h"

#include <sys/uio.h>

static _Thread_local int refusal;

int __real_munmap(void *start, size_t size);
int __wrap_munmap(void *start, size_t size);
ssize_t __real_process_vm_readv(pid_t process, const struct iovec *to, unsigned long to_count,
                                const struct iovec *from, unsigned long from_count,
                                unsigned long flags);
ssize_t __wrap_process_vm_readv(pid_t process, const struct iovec *to, unsigned long to_count,
                                const struct iovec *from, unsigned long from_count,
                                unsigned long flags);

static int refuse_call(void) {
    errno = refusal;
    return -1;
}

int __wrap_munmap(void *start, size_t size) {
    return refusal ? refuse_call() : __real_munmap(start, size);
}

ssize_t __wrap_process_vm_readv(pid_t process, const struct iovec *to, unsigned long to_count,
                                const struct iovec *from, unsigned long from_count,
                                unsigned long flags) {
    return refusal ? refuse_call()
                   : __real_process_vm_readv(process, to, to_count, from, from_count, flags);
}

TEST(a_mapping_larger_than_the_address_space_is_null) {
    assert_null(os_pages_reserve(SIZE_MAX - 0xFFFFFF));
}

TEST(a_mapping_that_cannot_be_removed_still_gives_its_pages_back) {
    const size_t size = os_page_size();
    char *page = os_pages_reserve(size);
    page[0] = 1;
    refusal = ENOMEM;
    os_pages_release(page, size);
    refusal = 0;
    assert_int_equal(page[0], 0);
    os_pages_release(page, size);
}

TEST(where_the_kernel_will_not_copy_a_peek_reads_for_itself_and_stops_at_the_end_of_a_text) {
    const size_t size = os_page_size();
    char *pages = os_pages_reserve(2 * size);
    enum os_guard_method method = OS_GUARD_BY_PROTECTION;
    assert_true(os_pages_guard(pages + size, size, &method));
    const char *last_word = memcpy(pages + size - sizeof "end", "end", sizeof "end");

    char text[8], bytes[3];
    refusal = EPERM;
    assert_true(peek_text(text, last_word, sizeof text));
    assert_string_equal(text, "end");
    assert_true(peek_text(text, "longer than the room", sizeof text));
    assert_string_equal(text, "longer ");
    assert_true(peek_bytes(bytes, "a\0b", sizeof bytes));
    assert_memory_equal(bytes, "a\0b", sizeof bytes);
    refusal = 0;
    os_pages_release(pages, 2 * size);
}
