/* Chooses the files that implement os/os.h. Every file of this folder is compiled for every target,
 * and is empty unless its macro is defined. Assembly files may include this header. */
#ifndef BOBBIN_OS_PLATFORM_H
#define BOBBIN_OS_PLATFORM_H

#if defined(__linux__)
#define OS_POSIX 1
#define OS_LINUX 1
#else
#error "Bobbin has no back end for this operating system."
#endif

#endif
