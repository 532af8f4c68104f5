/* The version of these headers, and of the library that a program loads at run time. */
#ifndef BOBBIN_VERSION_H
#define BOBBIN_VERSION_H

#define BOBBIN_VERSION_MAJOR 1
#define BOBBIN_VERSION_MINOR 1
#define BOBBIN_VERSION_PATCH 0
#define BOBBIN_VERSION_STRING "1.1.0"

#ifdef __cplusplus
extern "C" {
#endif

/* Returns the running library's version as a constant string, "major.minor.patch". Any thread may
 * call it. */
const char *bobbin_version(void);

#ifdef __cplusplus
}
#endif

#endif
