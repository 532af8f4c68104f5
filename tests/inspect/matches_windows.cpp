/* Windows has no <regex.h>. The tests' patterns mean the same in C++'s own grammar. */
#include <regex>

extern "C" bool matches(const char *text, const char *pattern) {
    return std::regex_search(text,
                             std::regex(pattern, std::regex::ECMAScript | std::regex::multiline));
}
