/* Turns the tracks of a finished trace into Chrome trace JSON. */
#ifndef BOBBIN_INSPECT_TRACE_JSON_H
#define BOBBIN_INSPECT_TRACE_JSON_H

#include "inspect/trace_arrows.h"

#include <stdio.h>

/* False, with nothing written, if there is no memory. */
INTERNAL bool trace_write_json(const struct recording *recording, FILE *out);

#endif
