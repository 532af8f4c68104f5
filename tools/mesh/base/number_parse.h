/* Reads decimal numbers exactly, whatever the locale. The usual forms take no call.
 * The text is read a word at a time, so NUMBER_PADDING bytes after it must be readable. */
#ifndef MESH_BASE_NUMBER_PARSE_H
#define MESH_BASE_NUMBER_PARSE_H

#include "common/portable.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum { NUMBER_PADDING = 16, LARGEST_POWER_OF_FIVE = 27 };

extern const uint64_t powers_of_five[LARGEST_POWER_OF_FIVE + 1];
extern const uint64_t powers_of_ten[20];
extern const double exact_powers_of_ten[23];

/* As parse_real, for every form. It needs no padding. */
const char *parse_real_general(const char *text, double *value);
/* Reads "nan", "-inf", "1.#IND00" and the like; NULL if the text is none of them. */
const char *parse_non_finite(const char *text, double *value);

static inline bool is_digit(char c) {
    return (unsigned char)(c - '0') < 10;
}

/* Eight bytes, the first one lowest, in which each digit has become its value. */
static inline uint64_t digit_values(const char *text) {
    uint64_t word;
    memcpy(&word, text, sizeof word);
    return little_endian_64(word) ^ 0x3030303030303030U;
}

/* Its lowest set bit is the top one of the first byte that is no digit. */
static inline uint64_t non_digits(uint64_t values) {
    return ((values + 0x7676767676767676U) | values) & 0x8080808080808080U;
}

/* The number that eight digits make. Neighbours join: into pairs, then fours, then all eight. */
static inline uint64_t join_digits(uint64_t values) {
    values = (values * (10 * 0x100 + 1) >> 8) & 0x00ff00ff00ff00ffU;
    values = (values * (100 * 0x10000 + 1) >> 16) & 0x0000ffff0000ffffU;
    return values * (10000 * 0x100000000U + 1) >> 32;
}

/* Reads up to eight digits at once, and returns how many there were. */
static inline unsigned parse_digits(const char *text, uint64_t *value) {
    uint64_t values = digit_values(text), others = non_digits(values);
    unsigned count = others ? (unsigned)__builtin_ctzll(others) / 8 : 8;
    *value = count ? join_digits(values << (64 - 8 * count)) : 0;
    return count;
}

/* Returns the end of the number, or NULL if there is none or it is too large for a double. */
static inline const char *parse_real(const char *text, double *value) {
    bool negative = *text == '-';
    const char *first = text + negative, *at = first;
    uint64_t digits = 0, fraction;
    unsigned decimals = 0;
    while (is_digit(*at))
        digits = digits * 10 + (uint64_t)(*at++ - '0');
    if (*at == '.') {
        decimals = parse_digits(at + 1, &fraction);
        digits = digits * powers_of_ten[decimals] + fraction;
        at += 1 + decimals;
    }
    if (!is_digit(*first) || at - first > 15 || is_digit(*at) || (*at | 0x20) == 'e')
        return parse_real_general(text, value);
    /* Both operands are exact, so the one rounding of the division is the right one. */
    double magnitude = (double)(int64_t)digits / exact_powers_of_ten[decimals];
    uint64_t bits;
    memcpy(&bits, &magnitude, sizeof bits);
    bits |= (uint64_t)negative << 63; /* a branch on the sign would be mispredicted */
    memcpy(value, &bits, sizeof bits);
    return at;
}

#endif
