/* Chooses the files that implement os/os.h. Every file of this folder is compiled for every target,
 * and is empty unless its macro is defined. Assembly files may include this header.
 *
 *   OS_LINUX     linux*.c, with posix*.c
 *   OS_PORTABLE  portable*.c, with posix*.c and wait_table.c: macOS, FreeBSD and NetBSD, and Linux
 *                if BOBBIN_PORTABLE_POSIX is defined
 *   OS_WINDOWS   windows*.c, with wait_table.c */
#ifndef BOBBIN_OS_PLATFORM_H
#define BOBBIN_OS_PLATFORM_H

#if defined(__linux__) && !defined(BOBBIN_PORTABLE_POSIX)
#define OS_POSIX 1
#define OS_LINUX 1
#elif defined(__linux__) || defined(__APPLE__) || defined(__FreeBSD__) || defined(__NetBSD__)
#define OS_POSIX 1
#define OS_PORTABLE 1
#elif defined(_WIN64) && defined(__x86_64__)
#define OS_WINDOWS 1
#elif defined(_MSC_VER) && !defined(__clang__)
#error "Compile Bobbin with clang-cl. Microsoft's compiler can then use the library."
#elif defined(_WIN32)
#error "On Windows, Bobbin supports only x64."
#else
#error "Bobbin has no back end for this operating system."
#endif

#endif
