/* The bytes that `bobbin gzip` writes and accepts. GNU gzip is the judge, and the other writer. */
#include "shell.h"

/* Three members. FIRST is the size of the first, from its header. */
#define MAKE_OURS "seq 400000 > a; bobbin gzip -1k --members a;"
#define FIRST "$(($(od -An -tu4 -j16 -N4 --endian=little a.gz)))"
#define OVERWRITE(file, at, bytes)                                                                 \
    "printf '" bytes "' | dd of=" file " bs=1 seek=" at " conv=notrunc status=none;"
/* "one\n" and the end marker, as bgzip lays them out. */
#define BGZF_HEADER "\\37\\213\\10\\4\\0\\0\\0\\0\\0\\377\\6\\0BC\\2\\0"
#define MAKE_BGZF                                                                                  \
    "{ printf '" BGZF_HEADER "\\37\\0'; echo one | gzip | tail -c +11;"                            \
    "  printf '" BGZF_HEADER "\\33\\0\\3\\0\\0\\0\\0\\0\\0\\0\\0\\0'; } > b.gz;"

static void sizes_around_a_block_go_there_and_back(void **state) {
    (void)state;
    assert_quiet("seq 400000 > text; for size in 0 1 1048575 1048576 1048577 2097152; do"
                 "  head -c $size text > a; for format in '' --members; do"
                 "    cat a | bobbin gzip -1 $format > a.gz;"
                 "    gzip -dc a.gz > b; cmp a b; bobbin gzip -d < a.gz > b; cmp a b;"
                 "  done;"
                 "  gzip -1 < a | bobbin gzip -d > b; cmp a b;"
                 "done");
}

static void data_that_does_not_compress_fits(void **state) {
    (void)state;
    assert_quiet("head -c 1100000 /dev/urandom > a; for options in -1 -6 -9 '-N --members'; do"
                 "  bobbin gzip -c $options a > a.gz; gzip -t a.gz;"
                 "  bobbin gzip -dc a.gz > b; cmp a b;"
                 "done");
}

static void output_is_the_same_at_every_thread_count(void **state) {
    (void)state;
    assert_quiet("seq 1200000 > a; for format in '' --members; do"
                 "  bobbin gzip -1c -j1 $format a > a.gz; for j in 2 8; do"
                 "    cat a | bobbin gzip -1 -j$j $format > b.gz; cmp a.gz b.gz;"
                 "    bobbin gzip -dc -j$j a.gz > b; cmp a b;"
                 "  done;"
                 "done");
}

static void the_level_is_used_and_defaults_to_6(void **state) {
    (void)state;
    assert_quiet("seq 60000 | factor > a;"
                 "for level in 1 6 9; do bobbin gzip -c$level a > $level; done;"
                 "bobbin gzip a; cmp 6 a.gz;"
                 "test $(wc -c < 1) -gt $(wc -c < 6); test $(wc -c < 6) -gt $(wc -c < 9)");
}

static void members_of_any_writer_may_be_mixed(void **state) {
    (void)state;
    assert_quiet(MAKE_OURS MAKE_BGZF
                 "gzip -1c a > named.gz; : | gzip > empty.gz;"
                 "cat b.gz named.gz b.gz a.gz empty.gz a.gz b.gz b.gz named.gz > all.gz;"
                 "gzip -dc all.gz > expected; cat all.gz | bobbin gzip -d > got; cmp expected got");
}

static void a_wrong_size_in_a_header_is_not_believed(void **state) {
    (void)state;
    assert_quiet(MAKE_OURS "for size in '\\0\\0\\0\\0' '\\0\\1\\0\\0' '\\377\\377\\377\\377'; do"
                           "  printf $size | dd of=a.gz bs=1 seek=16 conv=notrunc status=none;"
                           "  bobbin gzip -dc a.gz > b; cmp a b;"
                           "done");
}

static void a_cut_anywhere_is_noticed(void **state) {
    (void)state;
    assert_shell(MAKE_OURS
                 "echo text | gzip > other.gz; first=" FIRST ";"
                 "try() { head -c $1 $2 > cut.gz; if bobbin gzip -d cut.gz; then echo $1; fi; };"
                 "{ for n in 0 1 2 20 21 999 $((first - 1)) $first $((first + 1)) -1; do"
                 "    try $n a.gz; done;"
                 "  for n in 5 12 -8 -1; do try $n other.gz; done;"
                 "} 2>&1 | uniq -c",
                 0, "     14 bobbin gzip: cut.gz: unexpected end of file\n");
    assert_files("a a.gz cut.gz other.gz");
}

static void a_single_member_that_is_cut_at_a_splice_is_noticed(void **state) {
    (void)state;
    /* The shorter file ends with an empty stored block of 5 bytes, and its trailer. */
    assert_shell("seq 400000 > a; splice=$(($(head -c 1048576 a | bobbin gzip | wc -c) - 13));"
                 "bobbin gzip a; head -c $splice a.gz | bobbin gzip -t",
                 1, "bobbin gzip: standard input: unexpected end of file\n");
}

static void a_named_pipe_whose_writer_has_finished_is_read_to_its_end(void **state) {
    (void)state;
    /* With the last reader still open, the writer could come and go before the next one. */
    assert_shell("mkfifo pipe; ln -s /dev/stdin link;"
                 "fill() { exec 7<&-; printf \"$1\" > pipe & exec 7< pipe; wait $!; };"
                 "for name in /dev/stdin /dev/fd/0 link; do"
                 "  fill 'one\\n'; timeout 20 bobbin gzip -c $name <&7 | gzip -d;"
                 "done;"
                 "fill 'two\\n'; timeout 20 bobbin gzip -c /dev/fd/7 | gzip -d;"
                 "fill ''; timeout 20 bobbin gzip -c /dev/stdin <&7 | gzip -d",
                 0, "one\none\none\ntwo\n");
}

static void what_precedes_damage_is_still_written(void **state) {
    (void)state;
    assert_quiet(MAKE_OURS OVERWRITE("a.gz", "$((" FIRST " + 5000))", "damage"));
    assert_shell("bobbin gzip -dc a.gz > b", 1, "bobbin gzip: a.gz: damaged compressed data\n");
    assert_quiet("head -c 1048576 a | cmp - b");
}

static void a_wrong_checksum_fails_the_test(void **state) {
    (void)state;
    assert_shell(MAKE_OURS OVERWRITE("a.gz", "$((" FIRST " - 8))", "four") "bobbin gzip -t a.gz", 1,
                 "bobbin gzip: a.gz: damaged compressed data\n");
    assert_shell("echo one | gzip > b.gz;" OVERWRITE("b.gz", "16", "four") "bobbin gzip -t b.gz", 1,
                 "bobbin gzip: b.gz: damaged compressed data\n");
}

static void padding_is_ignored_but_other_trailing_data_is_kept(void **state) {
    (void)state;
    assert_quiet("echo one | bobbin gzip > a.gz; truncate -s 200000 a.gz; cp a.gz b.gz;"
                 "echo signature >> b.gz");
    assert_shell("bobbin gzip -d a.gz b.gz", 1,
                 "bobbin gzip: b.gz: other data follows the compressed data\n");
    assert_shell("echo $(ls -A); cat a b", 0, "a b b.gz\none\none\n");
}

static void force_copies_plain_data_to_standard_output(void **state) {
    (void)state;
    assert_quiet(MAKE_OURS ": > empty; bobbin gzip -dcf a empty a.gz > b; cat a a | cmp - b");
    assert_shell("bobbin gzip -tf a", 1, "bobbin gzip: a: not in gzip format\n");
}

static void memory_does_not_follow_the_size_of_the_data(void **state) {
    (void)state;
    /* The peak is read while the command still waits for the end of its input. */
    assert_quiet("head -c 4000000 /dev/zero > zeros; mkfifo pipe;"
                 "peak() { bobbin gzip -j2 $1 < pipe > /dev/null & exec 3> pipe;"
                 "  for i in $(seq $3); do cat $2; done >&3; head -c 3000000 /dev/zero >&3;"
                 "  awk '/VmHWM/ { print $2 }' /proc/$!/status; exec 3>&-; wait $!; };"
                 "gzip -c zeros > other.gz; bobbin gzip -c --members zeros > ours.gz;"
                 "for case in '-1 zeros' '-d other.gz' '-d ours.gz'; do"
                 "  few=$(peak $case 5); many=$(peak $case 35);"
                 "  test $((many - few)) -lt 60000 || echo $case: $few KiB, then $many KiB;"
                 "done");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_FOLDER(sizes_around_a_block_go_there_and_back),
        IN_FOLDER(data_that_does_not_compress_fits),
        IN_FOLDER(output_is_the_same_at_every_thread_count),
        IN_FOLDER(the_level_is_used_and_defaults_to_6),
        IN_FOLDER(members_of_any_writer_may_be_mixed),
        IN_FOLDER(a_wrong_size_in_a_header_is_not_believed),
        IN_FOLDER(a_cut_anywhere_is_noticed),
        IN_FOLDER(a_single_member_that_is_cut_at_a_splice_is_noticed),
        IN_FOLDER(a_named_pipe_whose_writer_has_finished_is_read_to_its_end),
        IN_FOLDER(what_precedes_damage_is_still_written),
        IN_FOLDER(a_wrong_checksum_fails_the_test),
        IN_FOLDER(padding_is_ignored_but_other_trailing_data_is_kept),
        IN_FOLDER(force_copies_plain_data_to_standard_output),
        IN_FOLDER(memory_does_not_follow_the_size_of_the_data),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
