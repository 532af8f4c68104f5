/* Defines ATOMICS_FROM_CK if Concurrency Kit is installed and right for the target. The choice is
 * made here, and not by the build system, so that no way of building can get it wrong.
 *
 * Concurrency Kit's ck_md.h is generated for one processor, and decides which fences are compiled
 * in. A cross-compiler often finds the host's. x86-64 is safe with any of them; every other
 * processor gets only CK_MD_RMO, which leaves out no fence. */
#ifndef BOBBIN_BASE_ATOMIC_CHOICE_H
#define BOBBIN_BASE_ATOMIC_CHOICE_H

#include "os/compiler.h"

/* Concurrency Kit has no 64-bit operations for 32-bit processors, and none for clang-cl. The
 * sanitizers cannot see into its assembly. */
#if !defined(BOBBIN_COMPILER_ATOMICS) && UINTPTR_MAX > UINT32_MAX && defined(__GNUC__) &&          \
    !defined(WITH_ADDRESS_SANITIZER) && !defined(WITH_THREAD_SANITIZER)
#if __has_include(<ck_md.h>) && __has_include(<ck_pr.h>)
#include <ck_md.h>
#if defined(__x86_64__) || (defined(CK_MD_RMO) && !defined(CK_MD_TSO) && !defined(CK_MD_PSO))
#define ATOMICS_FROM_CK 1
#endif
#endif
#endif

#endif
