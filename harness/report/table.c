#include "harness/report/table.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "harness/report/conclusions.h"
#include "harness/report/figures.h"
#include "harness/report/grades.h"
#include "harness/report/grid.h"
#include "harness/report/groups.h"
#include "harness/report/timings.h"
#include "harness/report/writers.h"

static void add_phrase(char **line, const char *prefix, const char *phrase)
{
    if (phrase && *phrase)
        text_append(line, "%s%s%s", *line ? ", " : "", prefix, phrase);
}

static void write_title(page *out, const report *source)
{
    const report_machine *machine = &source->machine;
    char *line = NULL, *cpu = machine_cpu_name(machine);
    add_phrase(&line, "", source->run.label);
    add_phrase(&line, "", machine->host);
    add_phrase(&line, "", cpu);
    if (machine->cores > 0)
        add_phrase(&line, "", figure_of_count((size_t)machine->cores, "core").text);
    add_phrase(&line, "", machine->isa);
    add_phrase(&line, "shard ", source->run.shard);
    if (line)
        page_heading(out, "%s", line);
    free(line);
    free(cpu);
}

static void add_candidate(grid *table, const entry *item)
{
    grid_take(table, TONE_PLAIN, key_variant(item));
    grid_take(table, TONE_PLAIN, text_format("%d", item->result->threads));
}

static void add_status(grid *table, const result *row)
{
    grid_add(table, row->status == STATUS_OK ? TONE_GOOD : TONE_BAD, status_name(row->status));
    grid_take(table, TONE_WARNING, result_caveat_kinds(row));
}

static void write_checks(page *out, const group *problem)
{
    grid table = grid_start("lrllr", "variant|threads|status|caveats|error over allowed");
    for (size_t i = 0; i < problem->count; i++) {
        const result *row = problem->entries[i].result;
        add_candidate(&table, &problem->entries[i]);
        add_status(&table, row);
        grid_add(&table, TONE_PLAIN, figure_of_number(row->max_error).text);
    }
    page_grid(out, &table);
}

static void write_failure(page *out, const entry *item)
{
    const result *row = item->result;
    char *variant = key_variant(item);
    page_note(out, TONE_BAD, "%s, %s: %s%s%s", variant,
              figure_of_count((size_t)row->threads, "thread").text, status_name(row->status),
              row->reason ? ": " : "", or_empty(row->reason));
    if (row->reproduce)
        page_command(out, row->reproduce);
    free(variant);
}

/* Writes each undeclared caveat once for each report, unless the failure's reason already has
 * it. */
static void write_caveats(page *out, const result *row, text_list *told)
{
    for (size_t i = 0; i < row->caveat_count; i++) {
        const report_caveat *each = &row->caveats[i];
        char *note =
            text_format("%s, %s caveat: %s", row->variant, each->kind, or_empty(each->detail));
        if (!each->declared && !text_list_has(told, note) &&
            !strstr(or_empty(row->reason), or_empty(each->detail))) {
            page_note(out, TONE_WARNING, "%s", note);
            if (each->reproduce)
                page_command(out, each->reproduce);
            text_list_add(told, note);
        }
        free(note);
    }
}

static char *key_implementation(const entry *item)
{
    const result *row = item->result;
    if (!result_has_run(row) || !*or_empty(row->impl))
        return NULL;
    return text_format("%s%s", row->impl,
                       text_equal(or_empty(row->cache), "cold") ? ", cold cache" : "");
}

static char *key_excuse(const entry *item)
{
    const result *row = item->result;
    if (result_has_run(row))
        return NULL;
    return text_format("%s%s%s", status_name(row->status), row->reason ? ": " : "",
                       or_empty(row->reason));
}

/* A note for each distinct key, after the names of the variants that share it. */
static void write_footnotes(page *out, const group *all, group_key *key)
{
    group_list notes = groups_of(all, key);
    for (size_t i = 0; i < notes.count; i++) {
        group_list variants = groups_of(&notes.items[i], key_name);
        char *names = NULL;
        for (size_t j = 0; j < variants.count; j++)
            add_phrase(&names, "", variants.items[j].key);
        page_note(out, TONE_QUIET, "%s: %s", names ? names : "", notes.items[i].key);
        free(names);
        groups_free(&variants);
    }
    groups_free(&notes);
}

static char *key_problem_that_ran(const entry *item)
{
    return result_has_run(item->result) ? key_problem(item) : NULL;
}

/* Variants whose `impl` is the same for all problems go to `steady`, to be described once at the
 * end. The other variants' results are returned, grouped by problem. */
static group_list split_descriptions(const group *all, group *steady)
{
    group changing = {0};
    group_list variants = groups_of(all, key_name);
    for (size_t v = 0; v < variants.count; v++) {
        const group *each = &variants.items[v];
        group_list descriptions = groups_of(each, key_implementation);
        for (size_t i = 0; i < each->count; i++)
            group_add(descriptions.count > 1 ? &changing : steady, each->entries[i]);
        groups_free(&descriptions);
    }
    group_list problems = groups_of(&changing, key_problem_that_ran);
    groups_free(&variants);
    group_free(&changing);
    return problems;
}

static void write_problems(page *out, const group *all, bool timed)
{
    group steady = {0};
    text_list told = {0};
    group_list problems = groups_of(all, key_problem_that_ran);
    group_list described = split_descriptions(all, &steady);
    for (size_t i = 0; i < problems.count; i++) {
        const group *problem = &problems.items[i];
        page_heading(out, "%s", problem->key);
        (timed ? table_of_timings : write_checks)(out, problem);
        size_t place = groups_place(&described, text_copy(problem->key));
        write_footnotes(out, &described.items[place], key_implementation);
        for (size_t j = 0; j < problem->count; j++) {
            if (status_is_failure(problem->entries[j].result->status))
                write_failure(out, &problem->entries[j]);
            write_caveats(out, problem->entries[j].result, &told);
        }
    }
    page_gap(out);
    write_footnotes(out, &steady, key_implementation);
    groups_free(&described);
    groups_free(&problems);
    group_free(&steady);
    text_list_free(&told);
}

static char *key_candidate_that_ran(const entry *item)
{
    const result *row = item->result;
    if (!result_has_run(row))
        return NULL;
    char *key = key_variant(item);
    text_append(&key, "\n%s\n%d", row->op, row->threads);
    return key;
}

static const entry *first_failure(const group *cases)
{
    for (size_t i = 0; i < cases->count; i++)
        if (status_is_failure(cases->entries[i].result->status))
            return &cases->entries[i];
    return NULL;
}

static void add_battery_row(grid *table, const group *cases)
{
    const entry *failed = first_failure(cases);
    const result *last = cases->entries[cases->count - 1].result;
    size_t passed = 0;
    double worst = NAN;
    for (size_t i = 0; i < cases->count; i++) {
        passed += cases->entries[i].result->status == STATUS_OK;
        worst = fmax(worst, cases->entries[i].result->max_error);
    }
    grid_add(table, TONE_PLAIN, cases->entries->result->op);
    add_candidate(table, cases->entries);
    add_status(table, failed ? failed->result : last);
    grid_take(table, TONE_PLAIN, text_format("%zu", passed));
    grid_take(table, TONE_PLAIN, last->declined > 0 ? text_format("%.0f", last->declined) : NULL);
    grid_add(table, TONE_PLAIN, figure_of_number(worst).text);
    grid_add(table, TONE_BAD, failed ? failed->result->problem : "");
}

static void write_battery(page *out, const group *all)
{
    group_list candidates = groups_of(all, key_candidate_that_ran);
    grid table = grid_start("llrllrrrl", "op|variant|threads|status|caveats|cases passed|cases "
                                         "declined|error over allowed|smallest failure");
    table.optional = "smallest failure|error over allowed"; /* failures are listed below */
    for (size_t i = 0; i < candidates.count; i++)
        add_battery_row(&table, &candidates.items[i]);
    page_gap(out);
    page_grid(out, &table);

    text_list told = {0};
    for (size_t i = 0; i < candidates.count; i++) {
        const group *cases = &candidates.items[i];
        const entry *failed = first_failure(cases);
        if (failed) {
            page_heading(out, "%s", failed->result->problem);
            write_failure(out, failed);
        }
        write_caveats(out, cases->entries[cases->count - 1].result, &told);
    }
    text_list_free(&told);
    page_gap(out);
    groups_free(&candidates);
}

static void write_grades(page *out, const report *source)
{
    grade_list grades = grades_of(source);
    grades_write_table(out, &grades);
    page_gap(out);
    for (size_t i = 0; i < grades.count; i++)
        if (grades.items[i].fault.result)
            write_failure(out, &grades.items[i].fault);
    page_gap(out);
    grades_free(&grades);
}

void table_of_results(page *out, const report *source)
{
    group all = {0};
    group_add_report(&all, source, 0);
    if (report_is_in_mode(source, "battery"))
        write_battery(out, &all);
    else if (report_is_in_mode(source, "grade"))
        write_grades(out, source);
    else
        write_problems(out, &all, !report_is_in_mode(source, "check"));

    if (!report_is_in_mode(source, "grade"))
        write_footnotes(out, &all, key_excuse);
    if (all.count == 0 && source->tuning_count == 0)
        page_note(out, TONE_PLAIN, "There are no results.");
    group_free(&all);
}

void table_of_report(page *out, const report *source)
{
    write_title(out, source);
    table_of_results(out, source);
    for (size_t i = 0; i < source->warnings.count; i++)
        page_note(out, TONE_WARNING, "warning: %s", source->warnings.items[i]);
    if (!source->run.complete)
        page_note(out, TONE_WARNING,
                  "The run is incomplete: these are the results that it finished.");
    conclusions_write(out, source);
}

static void write_reports(page out, const output_content *content)
{
    for (size_t i = 0; i < content->count; i++)
        table_of_report(&out, &content->reports[i]);
}

void write_table(FILE *stream, const output_content *content)
{
    write_reports(page_for(stream, FORMAT_TABLE, content->terminal), content);
}

void write_markdown(FILE *stream, const output_content *content)
{
    write_reports(page_for(stream, FORMAT_MARKDOWN, content->terminal), content);
}
