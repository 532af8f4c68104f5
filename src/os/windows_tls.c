/* Thread-local variables for MinGW's GCC, which compiles each access into a call. The function that
 * libgcc has for that is slow, allocates, and frees a thread's variables before the exit hooks have
 * read them. os/compiler.h directs the library's calls here, where the variables lie in the
 * system's own thread-local section, as they do with Clang. */
#include "os/windows_api.h"

#ifdef WITH_EMULATED_TLS

#include <stdlib.h>
#include <string.h>

enum { TLS_AREA_SIZE = 2048, TLS_AREA_ALIGNMENT = 16 };

/* What GCC emits for each variable. */
struct tls_variable {
    size_t size, alignment;
    size_t offset;       /* in a thread's area; 0 until the variable's first use */
    const void *initial; /* NULL for zeros */
};

/* The loader copies this section for each thread. The name must sort before .tls$ZZZ, where the
 * copy ends. In an area, the byte before a variable says whether the thread has initialised it. */
__attribute__((section(".tls$BOBBIN"), used))
ALIGNED(TLS_AREA_ALIGNMENT) char bobbin_tls_template[TLS_AREA_SIZE] = {0};

static SRWLOCK tls_layout_lock = SRWLOCK_INIT;
static size_t tls_area_used;

/* The thread block's field at 0x58 points to an array with each module's copy of its section. */
HOT_INLINE char *tls_own_area(void) {
    extern ULONG _tls_index;
    char **sections;
    uint32_t offset;
    /* The byte starts a move of a constant into eax: the template's offset in its section. */
    __asm__("movq %%gs:0x58, %0\n\t.byte 0xb8\n\t.secrel32 bobbin_tls_template"
            : "=r"(sections), "=a"(offset));
    return sections[_tls_index] + offset;
}

static RARE void *tls_first_use(struct tls_variable *variable) {
    AcquireSRWLockExclusive(&tls_layout_lock);
    if (!variable->offset) {
        const size_t offset = (tls_area_used / variable->alignment + 1) * variable->alignment;
        tls_area_used = offset + variable->size;
        if (tls_area_used > TLS_AREA_SIZE || variable->alignment > TLS_AREA_ALIGNMENT)
            abort(); /* the library's own variables have outgrown the constants above */
        __atomic_store_n(&variable->offset, offset, __ATOMIC_RELAXED);
    }
    char *address = tls_own_area() + variable->offset;
    ReleaseSRWLockExclusive(&tls_layout_lock);
    if (!address[-1] && variable->initial)
        memcpy(address, variable->initial, variable->size);
    address[-1] = true;
    return address;
}

void *bobbin_tls_address(void *control);

KEEP_SYMBOL void *bobbin_tls_address(void *control) {
    struct tls_variable *variable = control;
    const size_t offset = __atomic_load_n(&variable->offset, __ATOMIC_RELAXED);
    char *address = tls_own_area() + offset;
    return LIKELY(offset && address[-1]) ? address : tls_first_use(variable);
}

#endif
