/* Words the causes of refusals. */
#include "mesh/base/fault.h"

#include "common/portable.h"

#include <stdarg.h>
#include <stdio.h>

void fault_describe(struct fault *fault, uint64_t line, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fault->line = line;
    vsnprintf(fault->cause, sizeof fault->cause, format, arguments);
    va_end(arguments);
}

void fault_describe_errno(struct fault *fault, const char *doing, int error) {
    fault_describe(fault, 0, "%s: %s", doing, describe_error(error).text);
}
