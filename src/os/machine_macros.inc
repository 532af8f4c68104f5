/* What the assembly files share: how each object format spells a function and a local label.
 * tools/dev/amalgamate turns these files into strings in C, so they use the preprocessor only for
 * whole operands, and write $(NAME) for an immediate. */

#ifdef __APPLE__
#define SYMBOL(name) _##name
#define LOCAL(name) L##name
#else
#define SYMBOL(name) name
#define LOCAL(name) .L##name
#endif

.macro bobbin_function name
    .globl \name
#if defined(__APPLE__)
    .private_extern \name
#elif defined(__ELF__)
    .hidden \name
    .type \name, %function
#else
    .def \name; .scl 2; .type 32; .endef
#endif
\name:
.endm

/* A second way into a function. Mach-O's linker must not cut the function in two here. */
.macro bobbin_entry name
#ifdef __APPLE__
    .alt_entry \name
#endif
    bobbin_function \name
.endm

.macro bobbin_end name
#ifdef __ELF__
    .size \name, . - \name
#endif
.endm
