/* Shortest printing. The reals that round to a binary value form an interval. Scaled by the power
 * of ten that makes its width 1 to 10, it holds at most one multiple of ten, which is then the
 * shortest decimal; otherwise the nearest integer is. (The idea is from Giulietti's Schubfach.)
 * At the sizes that meshes have, that is exact in 128-bit integers. The rest goes to snprintf. */
#include "mesh/base/number_print.h"

#include "common/portable.h"
#include "mesh/base/number_parse.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef unsigned __int128 wide;

struct decimal {
    uint64_t digits;
    int exponent;
};

/* For mantissa * 2^exponent. Below a power of two, values lie twice as close: `lopsided`. */
static bool find_shortest(uint64_t mantissa, int exponent, bool lopsided, struct decimal *found) {
    if (exponent >= 0)
        return false;
    int places = (-exponent * 78913 >> 18) + 1; /* 78913 / 2^18 is log10(2) */
    if (places > LARGEST_POWER_OF_FIVE)
        return false;
    int shift = 2 - exponent - places;
    uint64_t scale = powers_of_five[places];
    wide middle = (wide)(4 * mantissa) * scale;
    /* The ends belong to the interval when ties round towards it. */
    unsigned open = mantissa & 1;
    uint64_t lowest = (uint64_t)((middle - (lopsided ? scale : 2 * scale) + open - 1) >> shift) + 1;
    uint64_t highest = (uint64_t)((middle + (wide)2 * scale - open) >> shift);
    if (lowest > highest)
        return false;
    found->exponent = -places;
    found->digits = highest / 10 * 10;
    if (found->digits < lowest) {
        uint64_t odd = (uint64_t)(middle >> shift) & 1;
        uint64_t nearest = (uint64_t)((middle + ((wide)1 << (shift - 1)) - 1 + odd) >> shift);
        found->digits = nearest < lowest ? lowest : nearest;
    }
    return true;
}

/* Digits are picked out of libc's text and handed back without a point: locales differ in it. */
static struct decimal find_with_libc(double magnitude, bool single) {
    int most = single ? 9 : 17;
    for (int count = single ? 6 : 15;; count++) {
        char text[64];
        snprintf(text, sizeof text, "%.*e", count - 1, magnitude);
        struct decimal found = {0};
        const char *at = text;
        for (; *at != 'e'; at++)
            if (is_digit(*at))
                found.digits = found.digits * 10 + (uint64_t)(*at - '0');
        found.exponent = (int)strtol(at + 1, NULL, 10) - (count - 1);
        snprintf(text, sizeof text, "%llue%d", (unsigned long long)found.digits, found.exponent);
        if (count == most || (single ? strtof(text, NULL) : strtod(text, NULL)) == magnitude)
            return found;
    }
}

static inline bool drop_zeros(struct decimal *decimal, uint64_t power, int zeros) {
    if (decimal->digits % power != 0)
        return false;
    decimal->digits /= power;
    decimal->exponent += zeros;
    return true;
}

static int count_digits(uint64_t value) {
    int guess = (64 - __builtin_clzll(value | 1)) * 1233 >> 12; /* 1233 / 2^12 is log10(2) */
    return guess + ((value | 1) >= powers_of_ten[guess]);
}

/* Exactly `count` digits, with leading zeros. */
static char *print_digits(char *out, uint64_t value, int count) {
    static const char pairs[] = "00010203040506070809101112131415161718192021222324"
                                "25262728293031323334353637383940414243444546474849"
                                "50515253545556575859606162636465666768697071727374"
                                "75767778798081828384858687888990919293949596979899";
    int left = count;
    for (; left >= 2; left -= 2, value /= 100)
        memcpy(out + left - 2, pairs + value % 100 * 2, 2);
    if (left)
        *out = (char)('0' + value);
    return out + count;
}

/* `count` digits, with a point after the first `whole` of them. */
static char *print_pointed(char *out, uint64_t digits, int count, int whole) {
    if (whole == count)
        return print_digits(out, digits, count);
    char *end = print_digits(out + 1, digits, count);
    for (int i = 0; i < whole; i++)
        out[i] = out[i + 1];
    out[whole] = '.';
    return end;
}

static char *print_decimal(char *out, struct decimal decimal) {
    if (drop_zeros(&decimal, 10, 1)) {
        while (drop_zeros(&decimal, 100000000, 8)) {
        }
        drop_zeros(&decimal, 10000, 4);
        drop_zeros(&decimal, 100, 2);
        drop_zeros(&decimal, 10, 1);
    }
    int count = count_digits(decimal.digits), whole = count + decimal.exponent;
    if (whole < -5 || whole > 16) {
        out = print_pointed(out, decimal.digits, count, 1);
        *out++ = 'e';
        *out++ = whole > 0 ? '+' : '-';
        return print_digits(out, (uint64_t)abs(whole - 1), abs(whole - 1) < 100 ? 2 : 3);
    }
    if (whole >= count)
        return print_digits(out, decimal.digits * powers_of_ten[decimal.exponent], whole);
    if (whole > 0)
        return print_pointed(out, decimal.digits, count, whole);
    return print_pointed(out, decimal.digits, count + 1 - whole, 1);
}

/* A float is passed as the double that equals it. */
static char *print_real(char *out, double value, bool single) {
    if (isnan(value))
        return append_bytes(out, "nan", 3);
    *out = '-';
    out += signbit(value) != 0;
    double magnitude = fabs(value);
    if (magnitude == 0)
        return append_bytes(out, "0", 1);
    if (isinf(magnitude))
        return append_bytes(out, "inf", 3);

    uint64_t bits;
    memcpy(&bits, &magnitude, sizeof bits);
    const uint64_t leading_one = UINT64_C(1) << 52;
    uint64_t fraction = bits & (leading_one - 1);
    int unused_bits = single ? 52 - 23 : 0;
    struct decimal decimal;
    if (!find_shortest((leading_one | fraction) >> unused_bits,
                       (int)(bits >> 52) - 1075 + unused_bits, fraction == 0, &decimal))
        decimal = find_with_libc(magnitude, single);
    return print_decimal(out, decimal);
}

char *print_double(char *out, double value) {
    return print_real(out, value, false);
}

char *print_float(char *out, float value) {
    return print_real(out, value, true);
}

char *print_integer(char *out, int64_t value) {
    uint64_t magnitude = value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
    *out = '-';
    return print_digits(out + (value < 0), magnitude, count_digits(magnitude));
}
