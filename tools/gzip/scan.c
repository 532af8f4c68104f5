/* Steps over a stream's Huffman codes, and produces no data. Blocks start at any bit and do not
 * state their size, so only this finds the last one. zlib's inflate reports block boundaries too,
 * but takes about twice as long, and libdeflate does not report them. */
#include "gzip/scan.h"

#include "common/portable.h"

#include <string.h>

enum { STORED_BLOCK, FIXED_BLOCK, DYNAMIC_BLOCK };
enum { LONGEST_CODE = 15, END_SYMBOL = 256 };
enum { LITERAL_SYMBOLS = 288, DISTANCE_SYMBOLS = 32, LENGTH_SYMBOLS = 19 };

/* A table entry for a literal, a match length or a distance is the number of bits to step over,
 * with one of these flags. One for a code length is its symbol, above the number of bits. */
enum { BIT_COUNT = 63, IS_MATCH = 64, IS_END = 128 };
enum { LENGTH_SYMBOL_SHIFT = 3 };

struct reader {
    const uint8_t *bytes;
    size_t at, end; /* in bits */
};

/* Indexed by the next bits of the stream, as many as the longest code has. */
struct table {
    size_t mask;
    uint8_t entries[1 << LONGEST_CODE];
};

/* The next 57 bits or more, which hold any match with its distance. Zeros past the end. */
static uint64_t peek(const struct reader *reader) {
    uint64_t word = 0;
    if (reader->at < reader->end)
        memcpy(&word, reader->bytes + reader->at / 8, sizeof word);
    return little_endian_64(word) >> reader->at % 8;
}

static unsigned take(struct reader *reader, unsigned count) {
    unsigned value = (unsigned)peek(reader) & ((1u << count) - 1);
    reader->at += count;
    return value;
}

/* These give a symbol's table entry, less the length of its code (RFC 1951, 3.2.5). */

static unsigned literal_entry(unsigned symbol) {
    if (symbol <= END_SYMBOL)
        return symbol == END_SYMBOL ? IS_END : 0;
    return IS_MATCH + (symbol < 265 || symbol >= 285 ? 0 : (symbol - 261) / 4);
}

static unsigned distance_entry(unsigned symbol) {
    return symbol < 4 ? 0 : symbol / 2 - 1;
}

static unsigned length_entry(unsigned symbol) {
    return symbol << LENGTH_SYMBOL_SHIFT;
}

/* Adds one to a code whose bits are reversed, as they are in the stream. */
static size_t next_code(size_t code, unsigned length) {
    size_t bit = (size_t)1 << (length - 1);
    for (; code & bit; bit >>= 1)
        code ^= bit;
    return code | bit;
}

/* Assigns the canonical codes (RFC 1951, 3.2.2), shortest first. Before each longer length the
 * table is doubled, which repeats the entries so far for both values of the new bit. */
static void build_table(struct table *table, const uint8_t *lengths, unsigned count,
                        unsigned (*entry)(unsigned symbol)) {
    size_t size = 1, code = 0;
    table->entries[0] = IS_END; /* stays only where no code leads */
    for (unsigned length = 1; length <= LONGEST_CODE; length++) {
        const uint8_t *next = lengths;
        while ((next = memchr(next, (int)length, count - (size_t)(next - lengths)))) {
            for (; size < (size_t)1 << length; size *= 2)
                memcpy(table->entries + size, table->entries, size);
            table->entries[code] = (uint8_t)(entry((unsigned)(next++ - lengths)) + length);
            code = next_code(code, length);
        }
    }
    table->mask = size - 1;
}

static void build_fixed_tables(struct table *literals, struct table *distances) {
    uint8_t lengths[LITERAL_SYMBOLS];
    memset(lengths, 8, sizeof lengths);
    memset(lengths + 144, 9, 256 - 144);
    memset(lengths + 256, 7, 280 - 256);
    build_table(literals, lengths, LITERAL_SYMBOLS, literal_entry);
    memset(lengths, 5, DISTANCE_SYMBOLS);
    build_table(distances, lengths, DISTANCE_SYMBOLS, distance_entry);
}

/* Code lengths are run-length coded, under the Huffman code in `table` (RFC 1951, 3.2.7). */
static bool read_lengths(struct reader *reader, const struct table *table, uint8_t *lengths,
                         unsigned count) {
    for (unsigned done = 0; done < count;) {
        unsigned entry = table->entries[peek(reader) & table->mask];
        unsigned symbol = entry >> LENGTH_SYMBOL_SHIFT, length = 0, run = 1;
        reader->at += entry - length_entry(symbol);
        if (symbol < 16) {
            length = symbol;
        } else if (symbol == 16) {
            length = done ? lengths[done - 1] : 0;
            run = 3 + take(reader, 2);
        } else {
            run = symbol == 17 ? 3 + take(reader, 3) : 11 + take(reader, 7);
        }
        if (run > count - done)
            return false;
        memset(lengths + done, (int)length, run);
        done += run;
    }
    return true;
}

static bool read_dynamic_tables(struct reader *reader, struct table *literals,
                                struct table *distances) {
    static const uint8_t order[LENGTH_SYMBOLS] = {16, 17, 18, 0, 8,  7, 9,  6, 10, 5,
                                                  11, 4,  12, 3, 13, 2, 14, 1, 15};
    unsigned literal_count = 257 + take(reader, 5);
    unsigned distance_count = 1 + take(reader, 5);
    unsigned length_count = 4 + take(reader, 4);
    uint8_t lengths[LITERAL_SYMBOLS + DISTANCE_SYMBOLS] = {0};
    for (unsigned i = 0; i < length_count; i++)
        lengths[order[i]] = (uint8_t)take(reader, 3);
    struct table *length_table = literals; /* free until the lengths are known */
    build_table(length_table, lengths, LENGTH_SYMBOLS, length_entry);
    if (!read_lengths(reader, length_table, lengths, literal_count + distance_count))
        return false;
    build_table(literals, lengths, literal_count, literal_entry);
    build_table(distances, lengths + literal_count, distance_count, distance_entry);
    return true;
}

static bool skip_symbols(struct reader *reader, const struct table *literals,
                         const struct table *distances) {
    while (reader->at < reader->end) {
        uint64_t bits = peek(reader);
        unsigned entry = literals->entries[bits & literals->mask];
        /* Two literals leave enough bits for one more code. */
        for (int i = 0; i < 2 && entry < IS_MATCH; i++) {
            bits >>= entry;
            reader->at += entry;
            entry = literals->entries[bits & literals->mask];
        }
        reader->at += entry & BIT_COUNT;
        if (entry & IS_END)
            return true;
        if (entry & IS_MATCH)
            reader->at += distances->entries[peek(reader) & distances->mask];
    }
    return false;
}

static bool skip_stored_block(struct reader *reader) {
    reader->at = (reader->at + 7) / 8 * 8;
    size_t size = take(reader, 16), complement = take(reader, 16);
    reader->at += 8 * size;
    return (size ^ complement) == UINT16_MAX;
}

/* From the bit after BFINAL. */
static bool skip_block(struct reader *reader) {
    struct table literals, distances;
    switch (take(reader, 2)) {
    case STORED_BLOCK:
        return skip_stored_block(reader);
    case FIXED_BLOCK:
        build_fixed_tables(&literals, &distances);
        break;
    case DYNAMIC_BLOCK:
        if (!read_dynamic_tables(reader, &literals, &distances))
            return false;
        break;
    default:
        return false;
    }
    return skip_symbols(reader, &literals, &distances);
}

bool scan_last_block(const uint8_t *stream, size_t size, struct bit_range *last) {
    struct reader reader = {.bytes = stream, .end = 8 * size};
    for (bool is_last = false; !is_last;) {
        last->begin = reader.at;
        is_last = take(&reader, 1);
        if (!skip_block(&reader))
            return false;
    }
    last->end = reader.at;
    return (reader.at + 7) / 8 == size;
}
