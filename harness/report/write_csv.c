/* A row for each result, with its machine and its run. */
#include <stdlib.h>

#include "harness/report/csv.h"
#include "harness/report/grades.h"
#include "harness/report/runs.h"
#include "harness/report/writers.h"

/* Without an item it writes the headings. */
static void write_row(csv *self, const entry *item, const char *run)
{
    const report *source = item ? item->report : NULL;
    const result *row = item ? item->result : NULL;
    csv_add_record(self, result_fields, row);
    csv_add_record(self, machine_fields, source);
    csv_add_record(self, run_fields, source);
    csv_add_record(self, tbench_fields, source);
    csv_add_record(self, later_result_fields, row);
    csv_add_record(self, later_machine_fields, source);
    csv_add_record(self, later_run_fields, source);
    char *caveats = row ? result_caveat_kinds(row) : text_copy("caveats");
    csv_text(self, caveats);
    free(caveats);
    csv_text(self, run);
    csv_text(self, source ? source->path : "file");
    csv_end_row(self);
}

void write_csv(FILE *stream, const output_content *content)
{
    csv self = {.stream = stream};
    if (content->count == 1 && report_is_in_mode(content->reports, "grade")) {
        grades_write_csv(&self, content->reports);
        return;
    }
    run_list runs = runs_of(content->reports, content->count);
    write_row(&self, NULL, "run");
    for (size_t i = 0; i < runs.all.count; i++)
        write_row(&self, &runs.all.entries[i], runs.items[runs.all.entries[i].run].name);
    runs_free(&runs);
}
