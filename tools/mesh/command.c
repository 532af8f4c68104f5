/* From the command line to a list of files, and from there to the batch that works through it. */
#include "mesh/command.h"

#include "mesh/cli/batch.h"
#include "mesh/cli/report.h"

int mesh_main(int argc, char **argv) {
    struct settings settings;
    int status = settings_parse(&settings, argc, argv);
    if (status != SETTINGS_PROCEED)
        return status;
    struct entries entries = {0};
    status = entries_gather(&entries, &settings);
    if (status == EXIT_SUCCESS) {
        report_passed_over(entries.passed_over, settings.json);
        status = process_entries(&entries, &settings);
    }
    entries_free(&entries);
    return status;
}
