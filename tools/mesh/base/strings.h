/* Lists of strings that own them. */
#ifndef MESH_BASE_STRINGS_H
#define MESH_BASE_STRINGS_H

#include "mesh/base/array.h"

typedef ARRAY_OF(char *) string_array;

/* Adds a copy. False without memory. */
bool strings_add(string_array *strings, const char *text);
void strings_sort_unique(string_array *strings);
/* In a sorted list. UINT32_MAX if it is not there. */
uint32_t strings_find(const string_array *strings, const char *text);
void strings_free(string_array *strings);

#endif
