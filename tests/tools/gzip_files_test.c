/* What `bobbin gzip` does to files and folders. GNU gzip is the judge of the contents. */
#include "shell.h"

static void a_file_is_replaced_and_keeps_its_mode_and_times(void **state) {
    (void)state;
    assert_quiet("seq 1000 > a; chmod 751 a; touch -d @1000000000.123456789 a; bobbin gzip a");
    assert_shell("stat -c '%n %a %.9X %.9Y' $(ls -A)", 0,
                 "a.gz 751 1000000000.123456789 1000000000.123456789\n");
    assert_shell("bobbin gzip -d a.gz; stat -c '%n %a %.9Y' $(ls -A); seq 1000 | cmp - a", 0,
                 "a 751 1000000000.123456789\n");
}

static void keep_stdout_and_test_leave_the_input(void **state) {
    (void)state;
    assert_shell("echo 1 > a; echo 2 > b; bobbin gzip -k a; bobbin gzip -t a.gz;"
                 "echo 3 | bobbin gzip -c b - a | gzip -d",
                 0, "2\n3\n1\n");
    assert_files("a a.gz b");
}

static void only_force_overwrites(void **state) {
    (void)state;
    assert_shell("echo new > a; echo old > a.gz; bobbin gzip a", 1,
                 "bobbin gzip: a.gz: already exists; -f overwrites it\n");
    assert_shell("cat a a.gz; bobbin gzip -f a; gzip -dc a.gz", 0, "new\nold\nnew\n");
    assert_shell("echo junk > b.gz; echo kept > b; bobbin gzip -df b.gz || cat b", 0,
                 "bobbin gzip: b.gz: not in gzip format\nkept\n");
}

static void a_bad_file_does_not_stop_the_others(void **state) {
    (void)state;
    assert_shell("mkdir d; echo 1 > a; echo 2 > z; bobbin gzip a absent d z", 1,
                 "bobbin gzip: absent: No such file or directory\n"
                 "bobbin gzip: d: is a folder; -r takes the files in it\n");
    assert_files("a.gz d z.gz");
}

static void suffixes_map_as_in_gzip(void **state) {
    (void)state;
    assert_quiet("for f in a.tgz b.GZ c.gz d.bin; do echo x | gzip > $f; done;"
                 "bobbin gzip -d a.tgz b.GZ c");
    assert_shell("bobbin gzip -d d.bin", 1,
                 "bobbin gzip: d.bin: does not end in .gz or .tgz; -c decompresses it\n");
    assert_shell("bobbin gzip c; bobbin gzip -q c.gz; bobbin gzip c.gz", 0,
                 "bobbin gzip: c.gz: already has a gzip suffix; left as it is\n");
    assert_files("a.tar b c.gz d.bin");
}

static void short_suffixes_count_only_on_gzip_data(void **state) {
    (void)state;
    assert_quiet("for f in a.z b_z c-z d.z; do echo x | gzip > $f; done; echo 1 > axis_z;"
                 "bobbin gzip -q a.z; bobbin gzip -d a.z b_z d; bobbin gzip -dr .");
    assert_files("a axis_z b c d");
    assert_shell("bobbin gzip -d axis_z", 1, "bobbin gzip: axis_z: not in gzip format\n");
    assert_quiet("bobbin gzip axis_z");
    assert_files("a axis_z.gz b c d");
}

static void a_chosen_suffix_is_written_and_read(void **state) {
    (void)state;
    assert_quiet("echo 1 > a; echo 2 > b; echo 3 | gzip > c.gz;"
                 "bobbin gzip -S .pack a; bobbin gzip -r --suffix=.pack .");
    assert_files("a.pack b.pack c.gz");
    assert_shell("bobbin gzip -dS .pack a b.pack; bobbin gzip -dS z c.gz; cat a b c", 0,
                 "1\n2\n3\n");
    assert_shell("for s in '' /x; do bobbin gzip -fS \"$s\" a 2> log || echo $?; done", 0,
                 "2\n2\n");
    assert_files("a b c log");
}

static void name_and_time_are_stored_and_restored_on_request(void **state) {
    (void)state;
    assert_shell("mkdir d; for pair in 'bobbin gzip:gzip' 'gzip:bobbin gzip'"
                 "  'bobbin gzip --members:bobbin gzip'; do"
                 "  echo 1 > d/a; touch -d @1000000000 d/a; ${pair%:*} -N d/a;"
                 "  mv d/a.gz d/b.gz; touch d/b.gz; ${pair#*:} -dN d/b.gz; stat -c '%n %Y' d/*;"
                 "done | uniq -c",
                 0, "      3 d/a 1000000000\n");
    assert_shell("bobbin gzip -c d/a > plain.gz; bobbin gzip -Nnc d/a | cmp - plain.gz;"
                 "gzip -c d/a > named.gz; touch -d @5 *.gz;"
                 "bobbin gzip -dN plain.gz; bobbin gzip -d named.gz; stat -c '%n %Y' plain named",
                 0, "plain 5\nnamed 5\n");
}

#define DEFINE_NAMED                                                                               \
    "named() { printf '\\37\\213\\10\\10\\0\\0\\0\\0\\0\\3%s\\0' \"$1\";"                          \
    "  echo text | gzip | tail -c +11; };"

static void a_stored_name_stays_in_the_folder_and_replaces_nothing(void **state) {
    (void)state;
    assert_shell(DEFINE_NAMED
                 "mkdir d; named ../up > d/1.gz; named \"$PWD/whole\" > d/2.gz;"
                 "named .. > d/3.gz; named x/ > d/4.gz; bobbin gzip -dNr d; echo * d/*",
                 0, "d d/3 d/4 d/up d/whole\n");
    assert_shell(DEFINE_NAMED "named self.gz > self.gz; bobbin gzip -dNf self.gz", 1,
                 "bobbin gzip: self.gz: has its own name stored in it; decompress it without -N\n");
    assert_shell(DEFINE_NAMED "named same > 1.gz; cp 1.gz 2.gz; bobbin gzip -dN 1.gz 2.gz", 1,
                 "bobbin gzip: same: already exists; -f overwrites it\n");
    assert_files("2.gz d same self.gz");
    assert_shell(DEFINE_NAMED "named \"$(printf 'a\\033b')\" | bobbin gzip -lNq | tr -s ' '", 0,
                 " 29 5 -40.0% a\\x1bb\n");
}

static void list_has_the_columns_of_gzip(void **state) {
    (void)state;
    assert_quiet("seq 1000 > a; seq 9000 > b; touch -d @1000000000 a; gzip a b; mv a.gz c.tgz;"
                 "for options in -l -lq -lv -lN -lvN; do"
                 "  gzip $options c.tgz > theirs; bobbin gzip $options c.tgz | diff theirs -;"
                 "done;"
                 "gzip -lv b.gz c.tgz | cut -c 1-67,75- > theirs;"
                 "bobbin gzip -lv b.gz c.tgz | cut -c 1-67,75- | diff theirs -");
    assert_files("b.gz c.tgz theirs");
}

static void list_counts_every_member_and_reports_damage(void **state) {
    (void)state;
    assert_shell(
        "seq 400000 > a; bobbin gzip -1c --members a > m.gz; gzip -1 a;"
        "head -c 999 a.gz > cut.gz; cat m.gz | bobbin gzip -lv a.gz cut.gz - > list ||"
        "awk '/^defla/ { print $7, $9 }' list; grep ^defla list | cut -c 7-14 | uniq | wc -l",
        0, "bobbin gzip: cut.gz: unexpected end of file\n2688895 a\n2688895 stdout\n1\n");
}

static void links_and_pipes_are_not_replaced_unasked(void **state) {
    (void)state;
    assert_quiet("echo 1 > a; ln -s a soft; echo 2 > b; ln b hard; mkfifo pipe");
    assert_shell("bobbin gzip soft", 1, "bobbin gzip: soft: is a symbolic link; use -c or -f\n");
    assert_shell("bobbin gzip hard", 1, "bobbin gzip: hard: has other hard links; use -k or -f\n");
    assert_shell("bobbin gzip -f pipe", 1, "bobbin gzip: pipe: is not a regular file; use -c\n");
    assert_shell("echo 3 > pipe & bobbin gzip -c soft hard pipe | gzip -d", 0, "1\n2\n3\n");
    assert_quiet("bobbin gzip -f soft hard");
    assert_files("a b hard.gz pipe soft.gz");
}

static void a_tree_goes_there_and_back(void **state) {
    (void)state;
    assert_quiet("mkdir -p t/d/e; for i in $(seq 60); do seq $i > t/d/$i; done;"
                 "seq 400000 > t/d/e/large; : > t/empty; echo x > 't/-a b'; echo y > outside;"
                 "ln -s ../outside t/link; cp -a t copy; ulimit -n 64; bobbin gzip -j3 -r t");
    assert_shell("find t ! -type d ! -name '*.gz'; bobbin gzip -tr t; cat outside", 0,
                 "t/link\ny\n");
    assert_quiet("bobbin gzip -dr t/; diff -r t copy");
}

static void names_that_feed_each_other_keep_their_order(void **state) {
    (void)state;
    assert_shell("seq 100000 | gzip > a.gz; echo inner | gzip | gzip > a.gz.gz;"
                 "bobbin gzip -df a.gz a.gz.gz; tail -n 1 a; gzip -dc a.gz",
                 0, "100000\ninner\n");
}

static void a_file_is_not_appended_to_itself(void **state) {
    (void)state;
    assert_shell("echo 1 > a; bobbin gzip -c a >> a || cat a", 0,
                 "bobbin gzip: a: is also the output\n1\n");
}

static void the_longest_name_works_and_a_longer_one_is_kept(void **state) {
    (void)state;
    assert_quiet("name=$(printf %0252d 0); echo x > $name; bobbin gzip $name; rm $name.gz;"
                 "echo x > ${name}0; if bobbin gzip ${name}0 2> log; then false; fi;"
                 "grep -q 'name too long' log; test -s ${name}0");
}

static void verbose_gives_both_sizes(void **state) {
    (void)state;
    assert_shell("seq 1000 > a; bobbin gzip -v a 2> log; bobbin gzip -tv a.gz 2>> log;"
                 "sed \"s/ $(wc -c < a.gz) / N /\" log",
                 0, "a: 3893 -> N bytes\na.gz: N -> 3893 bytes, OK\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_FOLDER(a_file_is_replaced_and_keeps_its_mode_and_times),
        IN_FOLDER(keep_stdout_and_test_leave_the_input),
        IN_FOLDER(only_force_overwrites),
        IN_FOLDER(a_bad_file_does_not_stop_the_others),
        IN_FOLDER(suffixes_map_as_in_gzip),
        IN_FOLDER(short_suffixes_count_only_on_gzip_data),
        IN_FOLDER(a_chosen_suffix_is_written_and_read),
        IN_FOLDER(name_and_time_are_stored_and_restored_on_request),
        IN_FOLDER(a_stored_name_stays_in_the_folder_and_replaces_nothing),
        IN_FOLDER(list_has_the_columns_of_gzip),
        IN_FOLDER(list_counts_every_member_and_reports_damage),
        IN_FOLDER(links_and_pipes_are_not_replaced_unasked),
        IN_FOLDER(a_tree_goes_there_and_back),
        IN_FOLDER(names_that_feed_each_other_keep_their_order),
        IN_FOLDER(a_file_is_not_appended_to_itself),
        IN_FOLDER(the_longest_name_works_and_a_longer_one_is_kept),
        IN_FOLDER(verbose_gives_both_sizes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
