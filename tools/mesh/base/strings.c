/* Keeps, sorts and searches lists of strings. */
#include "mesh/base/strings.h"

bool strings_add(string_array *strings, const char *text) {
    if (!array_reserve(strings, 1) || !(strings->items[strings->count] = strdup(text)))
        return false;
    strings->count++;
    return true;
}

static int compare(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void strings_sort_unique(string_array *strings) {
    if (strings->count == 0)
        return;
    qsort(strings->items, strings->count, sizeof *strings->items, compare);
    size_t kept = 1;
    for (size_t i = 1; i < strings->count; i++)
        if (strcmp(strings->items[i], strings->items[kept - 1]) == 0)
            free(strings->items[i]);
        else
            strings->items[kept++] = strings->items[i];
    strings->count = kept;
}

uint32_t strings_find(const string_array *strings, const char *text) {
    if (strings->count == 0)
        return UINT32_MAX;
    char **found = bsearch(&text, strings->items, strings->count, sizeof *strings->items, compare);
    return found ? (uint32_t)(found - strings->items) : UINT32_MAX;
}

void strings_free(string_array *strings) {
    for (size_t i = 0; i < strings->count; i++)
        free(strings->items[i]);
    free(strings->items);
    *strings = (string_array){0};
}
