/* PLY's scalar types. A double holds every value exactly, except of the 64-bit integers. */
#ifndef MESH_PLY_TYPES_H
#define MESH_PLY_TYPES_H

#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum ply_type {
    PLY_NONE,
    PLY_CHAR,
    PLY_UCHAR,
    PLY_SHORT,
    PLY_USHORT,
    PLY_INT,
    PLY_UINT,
    PLY_INT64,
    PLY_UINT64,
    PLY_FLOAT,
    PLY_DOUBLE,
    PLY_TYPES,
};

struct ply_type_facts {
    const char *names[2]; /* the old spelling, and the one with a width */
    size_t size;
    double lowest, highest; /* of an integer */
};

static const struct ply_type_facts ply_types[PLY_TYPES] = {
    [PLY_CHAR] = {{"char", "int8"}, 1, INT8_MIN, INT8_MAX},
    [PLY_UCHAR] = {{"uchar", "uint8"}, 1, 0, UINT8_MAX},
    [PLY_SHORT] = {{"short", "int16"}, 2, INT16_MIN, INT16_MAX},
    [PLY_USHORT] = {{"ushort", "uint16"}, 2, 0, UINT16_MAX},
    [PLY_INT] = {{"int", "int32"}, 4, INT32_MIN, INT32_MAX},
    [PLY_UINT] = {{"uint", "uint32"}, 4, 0, UINT32_MAX},
    /* With the highest doubles that they can hold. */
    [PLY_INT64] = {{"int64", "int64"}, 8, -0x1p63, 0x1p63 - 0x1p10},
    [PLY_UINT64] = {{"uint64", "uint64"}, 8, 0, 0x1p64 - 0x1p11},
    [PLY_FLOAT] = {{"float", "float32"}, 4, 0, 0},
    [PLY_DOUBLE] = {{"double", "float64"}, 8, 0, 0},
};

union ply_scalar {
    int8_t i8;
    uint8_t u8;
    int16_t i16;
    uint16_t u16;
    int32_t i32;
    uint32_t u32;
    int64_t i64;
    uint64_t u64;
    float f32;
    double f64;
};

static inline bool ply_is_integer(enum ply_type type) {
    return type < PLY_FLOAT;
}

static inline bool ply_is_wide_integer(enum ply_type type) {
    return type == PLY_INT64 || type == PLY_UINT64;
}

static inline bool ply_can_hold(enum ply_type type, double value) {
    return !ply_is_integer(type) ||
           (value >= ply_types[type].lowest && value <= ply_types[type].highest &&
            (value >= 0x1p63 || (double)(int64_t)value == value));
}

/* Copies one value, reversing its bytes if `swap`. */
static inline void ply_copy(char *to, const char *from, enum ply_type type, bool swap) {
    union ply_scalar scalar;
    switch (ply_types[type].size) {
    case 1:
        *to = *from;
        break;
    case 2:
        memcpy(&scalar.u16, from, 2);
        scalar.u16 = swap ? __builtin_bswap16(scalar.u16) : scalar.u16;
        memcpy(to, &scalar.u16, 2);
        break;
    case 4:
        memcpy(&scalar.u32, from, 4);
        scalar.u32 = swap ? __builtin_bswap32(scalar.u32) : scalar.u32;
        memcpy(to, &scalar.u32, 4);
        break;
    default:
        memcpy(&scalar.u64, from, 8);
        scalar.u64 = swap ? __builtin_bswap64(scalar.u64) : scalar.u64;
        memcpy(to, &scalar.u64, 8);
    }
}

static inline double ply_load(const char *at, enum ply_type type, bool swap) {
    union ply_scalar scalar = {.u64 = 0};
    ply_copy((char *)&scalar, at, type, swap);
    switch (type) {
    case PLY_CHAR:
        return scalar.i8;
    case PLY_UCHAR:
        return scalar.u8;
    case PLY_SHORT:
        return scalar.i16;
    case PLY_USHORT:
        return scalar.u16;
    case PLY_INT:
        return scalar.i32;
    case PLY_UINT:
        return scalar.u32;
    case PLY_INT64:
        return (double)scalar.i64;
    case PLY_UINT64:
        return (double)scalar.u64;
    case PLY_FLOAT:
        return scalar.f32;
    default:
        return scalar.f64;
    }
}

/* An integer type must be able to hold the value. Returns the end of what it stored. */
static inline char *ply_store(char *at, enum ply_type type, bool swap, double value) {
    union ply_scalar scalar = {.f64 = value};
    if (type == PLY_FLOAT)
        scalar.f32 = (float)value;
    else if (ply_types[type].size == 4)
        scalar.u32 = (uint32_t)(int64_t)value;
    else if (ply_types[type].size == 2)
        scalar.u16 = (uint16_t)(int64_t)value;
    else if (ply_types[type].size == 1)
        scalar.u8 = (uint8_t)(int64_t)value;
    else if (type != PLY_DOUBLE)
        scalar.u64 = value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value;
    ply_copy(at, (const char *)&scalar, type, swap);
    return at + ply_types[type].size;
}

#endif
