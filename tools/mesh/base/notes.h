/* What the user is told about a file that did not fail. */
#ifndef MESH_BASE_NOTES_H
#define MESH_BASE_NOTES_H

/* A file has at most one note of each kind. */
enum note_kind {
    NOTE_IGNORED,       /* flaws of the input */
    NOTE_OVERRIDDEN,    /* what an operation disregarded */
    NOTE_UNTRANSFORMED, /* values that may depend on an operation, and did not follow it */
    NOTE_LOST,          /* what the output does not hold */
    NOTE_MISSING,       /* materials and textures that were not found */
    NOTE_NOT_COPIED,
    NOTE_KINDS,
};

/* A list with commas between its items. Zeroed, it is empty. */
struct note {
    char text[512]; /* may quote the file, so escape it to show it */
};

/* An item that is in the list is not added again. A full list ends in "...". */
void note_add(struct note *note, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Departures from a format that leave the geometry in no doubt. */
enum flaw {
    FLAW_NOT_FINITE,
    FLAW_TEXCOORD_INDEX,
    FLAW_NORMAL_INDEX,
    FLAW_SHORT_FACE,
    FLAW_UNKNOWN_LINE,
    FLAW_EXTRA_NUMBERS,
    FLAW_ABSENT_LIST,
    FLAW_NARROW_TYPE,
    FLAW_LIST_NAME,
    FLAW_SPACED_NAME,
    FLAW_EMPTY_ELEMENT,
    FLAW_UNPAIRED_KEYWORD,
    FLAW_JOINED_NAME,
    FLAW_ZERO_COUNT,
    FLAWS,
};

/* `flaws` has bit n set for flaw n. */
void note_add_flaws(struct note *note, unsigned flaws);

#endif
