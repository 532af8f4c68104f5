/* The two formats that `bobbin gzip` writes, and the splicing of deflate streams.
 * FILE_OF_1_0 is what version 1.0 wrote for MAKE_PLAIN's data: three members. */
#include "shell.h"

#include "gzip/decompress.h"
#include "gzip/splice.h"

#include <fcntl.h>
#include <libdeflate.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#define MAKE_PLAIN "for i in 0 1 2 3 4; do yes \"      $i\" | head -n 65536; done > plain;"
/* As a browser does, it stops after one member. It also fails if anything is left over. */
#define DEFINE_ONE_MEMBER                                                                          \
    "one_member() { python3 -c 'import sys, zlib; z = zlib.decompressobj(31);"                     \
    "sys.stdout.buffer.write(z.decompress(sys.stdin.buffer.read()));"                              \
    "sys.exit(not z.eof or len(z.unused_data) > 0)'; };"

static void a_reader_that_stops_after_one_member_gets_everything(void **state) {
    (void)state;
    /* Text, noise and zeros end their blocks with different kinds of deflate block. */
    assert_quiet(DEFINE_ONE_MEMBER
                 "{ seq 200000; head -c 1100000 /dev/urandom; head -c 1300000 /dev/zero; } > a;"
                 "for options in -1 -6 -9 -N; do"
                 "  bobbin gzip -c $options a > a.gz; one_member < a.gz > b; cmp a b;"
                 "done;"
                 "for size in 0 1048576 1048577; do"
                 "  head -c $size a > part; bobbin gzip < part | one_member > b; cmp part b;"
                 "done");
    assert_shell(DEFINE_ONE_MEMBER "bobbin gzip -c1 --members a > a.gz;"
                                   "one_member < a.gz > b || wc -c < b",
                 0, "1048576\n");
}

static void the_default_header_is_plain(void **state) {
    (void)state;
    assert_shell("seq 400000 > a; bobbin gzip -1 a; od -An -tx1 -N10 a.gz", 0,
                 " 1f 8b 08 00 00 00 00 00 00 03\n");
}

/* Each length of text ends the stream at another bit, and Z_BLOCK moves the last block's start. */
static size_t deflate_in_two_blocks(uint8_t *text, size_t size, int level, uint8_t *stream,
                                    size_t room) {
    z_stream zlib = {.avail_in = (uInt)size / 2, .avail_out = (uInt)room};
    zlib.next_in = text;
    zlib.next_out = stream;
    assert_int_equal(deflateInit2(&zlib, level, Z_DEFLATED, -MAX_WBITS, 1, Z_FIXED), Z_OK);
    assert_int_equal(deflate(&zlib, Z_BLOCK), Z_OK);
    zlib.avail_in = (uInt)(size - size / 2);
    assert_int_equal(deflate(&zlib, Z_FINISH), Z_STREAM_END);
    deflateEnd(&zlib);
    return zlib.total_out;
}

static void assert_splices(uint8_t *text, size_t size, int level) {
    uint8_t stream[256], plain[128];
    memset(stream, 0xff, sizeof stream);
    size_t closed = deflate_in_two_blocks(text, size, level, stream, sizeof stream);
    size_t first = splice_leave_open(stream, closed);
    assert_in_range(first, closed + 4, closed + 5);
    size_t second = deflate_in_two_blocks(text, size, level, stream + first, sizeof stream - first);

    z_stream zlib = {.next_in = stream,
                     .avail_in = (uInt)(first + second),
                     .next_out = plain,
                     .avail_out = sizeof plain};
    assert_int_equal(inflateInit2(&zlib, -MAX_WBITS), Z_OK);
    assert_int_equal(inflate(&zlib, Z_FINISH), Z_STREAM_END);
    inflateEnd(&zlib);
    assert_int_equal(zlib.total_out, 2 * size);
    assert_memory_equal(plain, text, size);
    assert_memory_equal(plain + size, text, size);
}

static void streams_are_spliced_at_every_bit_position(void **state) {
    (void)state;
    uint8_t text[32];
    for (size_t i = 0; i < sizeof text; i++)
        text[i] = (uint8_t)(200 + i); /* nine bits each in the fixed code */
    for (size_t size = 2; size <= sizeof text; size++) {
        assert_splices(text, size, Z_NO_COMPRESSION);
        assert_splices(text, size, Z_BEST_SPEED);
    }
}

static struct bit_range last_block_by_zlib(uint8_t *stream, size_t size, struct block *scratch) {
    enum { UNUSED_BITS = 7, IN_LAST_BLOCK = 64 };
    z_stream zlib = {.avail_in = (uInt)size, .avail_out = sizeof scratch->plain};
    zlib.next_in = stream;
    zlib.next_out = scratch->plain;
    assert_int_equal(inflateInit2(&zlib, -MAX_WBITS), Z_OK);
    struct bit_range block = {0, 0};
    do {
        assert_int_equal(inflate(&zlib, Z_BLOCK), Z_OK);
        block.begin = block.end;
        block.end = 8 * zlib.total_in - (size_t)(zlib.data_type & UNUSED_BITS);
    } while (!(zlib.data_type & IN_LAST_BLOCK));
    inflateEnd(&zlib);
    return block;
}

static uint32_t next_random(uint64_t *state) {
    *state = *state * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)(*state >> 32);
}

/* Stretches of noise, of skewed bytes, which get long codes, and of copies at any distance. */
static void fill_with_mixed_data(uint8_t *data, size_t size, uint64_t *random) {
    unsigned longest = 1u << next_random(random) % 17;
    for (size_t at = 0; at < size;) {
        size_t end = at + 1 + next_random(random) % longest;
        size_t distance = 1 + next_random(random) % (1u << next_random(random) % 16);
        unsigned kind = next_random(random) % 3;
        for (; at < end && at < size; at++) {
            uint32_t value = next_random(random);
            if (kind == 0 && distance <= at)
                data[at] = data[at - distance];
            else
                data[at] = (uint8_t)(kind == 1 ? value : value >> (24 + value % 8));
        }
    }
}

static void the_scan_finds_the_last_block_where_zlib_does(void **state) {
    (void)state;
    static struct block block;
    uint64_t random = 1;
    for (int round = 0; round < 400; round++) {
        size_t plain_size = next_random(&random) % (1u << round % 19);
        fill_with_mixed_data(block.plain, plain_size, &random);
        struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(1 + round % 9);
        size_t size = libdeflate_deflate_compress(compressor, block.plain, plain_size, block.packed,
                                                  sizeof block.packed);
        libdeflate_free_compressor(compressor);
        struct bit_range found, expected = last_block_by_zlib(block.packed, size, &block);
        assert_true(scan_last_block(block.packed, size, &found));
        assert_int_equal(found.begin, expected.begin);
        assert_int_equal(found.end, expected.end);
        assert_false(scan_last_block(block.packed, size - 1, &found));
        assert_false(scan_last_block(block.packed, size + 1, &found));
    }
}

/* How many blocks the read stage hands on still compressed, for any thread to inflate. */
static int count_parallel_blocks(const char *path) {
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    struct splitter *splitter = splitter_create(fd, false);
    bobbin_pool *pool = bobbin_pool_create(NULL);
    bobbin_channel *spares = block_spares_create(pool, 1);
    int count = 0;
    for (bool more = true; more;) {
        struct block *block = block_take(spares);
        more = decompress_read(splitter, block);
        assert_int_equal(block->fault.kind, FAULT_NONE);
        count += block->packed_size > 0;
        block_give_back(spares, block);
    }
    block_spares_destroy(spares);
    bobbin_pool_destroy(pool);
    splitter_destroy(splitter);
    close(fd);
    return count;
}

static void a_file_of_version_1_0_opens_in_parallel(void **state) {
    (void)state;
    assert_quiet(MAKE_PLAIN "bobbin gzip -dc '" FILE_OF_1_0 "' > b; cmp plain b");
    assert_int_equal(count_parallel_blocks(FILE_OF_1_0), 3);
}

static void a_file_of_version_1_0_that_is_cut_between_members_is_noticed(void **state) {
    (void)state;
    assert_shell("cp '" FILE_OF_1_0 "' a.gz; end=0; for member in 1 2; do"
                 "  end=$((end + $(od -An -tu4 -j$((end + 16)) -N4 --endian=little a.gz)));"
                 "  head -c $end a.gz > cut.gz; gzip -t cut.gz; bobbin gzip -t cut.gz || echo $?;"
                 "done",
                 0,
                 "bobbin gzip: cut.gz: unexpected end of file\n1\n"
                 "bobbin gzip: cut.gz: unexpected end of file\n1\n");
}

/* The deflate data may change with libdeflate's version, so only what surrounds it is compared. */
static void members_are_laid_out_as_in_version_1_0(void **state) {
    (void)state;
    assert_quiet(MAKE_PLAIN
                 "framing() { at=0; while [ $at -lt $(wc -c < \"$1\") ]; do"
                 "  od -An -tx1 -j$at -N16 \"$1\"; od -An -tx1 -j$((at + 20)) -N1 \"$1\";"
                 "  at=$((at + $(od -An -tu4 -j$((at + 16)) -N4 --endian=little \"$1\")));"
                 "  od -An -tx1 -j$((at - 8)) -N8 \"$1\"; done; };"
                 "bobbin gzip -k --members plain; bobbin gzip -cN --members plain > named.gz;"
                 "framing plain.gz > new; framing '" FILE_OF_1_0 "' > old; cmp old new;"
                 "test $(wc -l < new) = 9; gzip -dc named.gz | cmp - plain");
    assert_int_equal(count_parallel_blocks("plain.gz"), 3);
    assert_int_equal(count_parallel_blocks("named.gz"), 3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_FOLDER(a_reader_that_stops_after_one_member_gets_everything),
        IN_FOLDER(the_default_header_is_plain),
        cmocka_unit_test(streams_are_spliced_at_every_bit_position),
        cmocka_unit_test(the_scan_finds_the_last_block_where_zlib_does),
        IN_FOLDER(a_file_of_version_1_0_opens_in_parallel),
        IN_FOLDER(a_file_of_version_1_0_that_is_cut_between_members_is_noticed),
        IN_FOLDER(members_are_laid_out_as_in_version_1_0),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
