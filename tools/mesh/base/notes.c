/* Builds the lists that notes consist of. */
#include "mesh/base/notes.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

static bool has_item(const char *list, const char *item) {
    size_t length = strlen(item);
    for (const char *at = list; *at && (at = strstr(at, item)); at++)
        if ((at == list || (at - list >= 2 && at[-2] == ',')) && (!at[length] || at[length] == ','))
            return true;
    return false;
}

void note_add(struct note *note, const char *format, ...) {
    char item[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(item, sizeof item, format, arguments);
    va_end(arguments);
    if (has_item(note->text, item) || has_item(note->text, "..."))
        return;
    size_t length = strlen(note->text);
    bool fits = length + strlen(item) + sizeof ", , ..." <= sizeof note->text;
    stpcpy(stpcpy(note->text + length, length ? ", " : ""), fits ? item : "...");
}

void note_add_flaws(struct note *note, unsigned flaws) {
    static const char *const names[FLAWS] = {
        [FLAW_NOT_FINITE] = "points that are not finite",
        [FLAW_TEXCOORD_INDEX] = "indices of texture coordinates that do not exist",
        [FLAW_NORMAL_INDEX] = "indices of normals that do not exist",
        [FLAW_SHORT_FACE] = "faces with fewer than three corners",
        [FLAW_UNKNOWN_LINE] = "text with an unknown keyword",
        [FLAW_EXTRA_NUMBERS] = "numbers that the header does not declare",
        [FLAW_ABSENT_LIST] = "declared lists that rows lack",
        [FLAW_NARROW_TYPE] = "declared types too narrow for their values",
        [FLAW_LIST_NAME] = "the unusual name of the faces' list of vertices",
        [FLAW_SPACED_NAME] = "spaces in the names of properties",
        [FLAW_EMPTY_ELEMENT] = "elements without properties",
        [FLAW_UNPAIRED_KEYWORD] = "repeated or missing STL keywords",
        [FLAW_JOINED_NAME] = "the lack of a plain space after 'solid'",
        [FLAW_ZERO_COUNT] = "the header's facet count of 0",
    };
    for (enum flaw flaw = 0; flaw < FLAWS; flaw++)
        if (flaws >> flaw & 1)
            note_add(note, "%s", names[flaw]);
}
