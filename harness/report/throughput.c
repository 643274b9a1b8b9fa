#include "harness/report/throughput.h"

#include <math.h>
#include <string.h>

#include "harness/base/json.h"
#include "harness/report/figures.h"
#include "harness/report/grid.h"
#include "harness/report/groups.h"

static char *key_candidate(const entry *item)
{
    const result *row = item->result;
    return row->model ? text_format("%s\n%.0f\n%s\n%s\n%d", row->model, row->m, row->variant,
                                    or_empty(row->params), row->threads)
                      : NULL;
}

/* A group for each model, count of tokens and candidate. */
static group_list candidates_in(const report *source)
{
    group all = {0};
    if (report_is_in_mode(source, "time"))
        group_add_report(&all, source, 0);
    group_list candidates = groups_of(&all, key_candidate);
    group_free(&all);
    return candidates;
}

/* NAN unless each of the model's products has been timed, and just once. */
static double tokens_a_second(const group *products)
{
    double seconds = 0, share = 0;
    for (size_t i = 0; i < products->count; i++) {
        const result *row = products->entries[i].result;
        seconds += result_is_timed(row) ? row->model_uses * row->seconds.value : NAN;
        share += row->model_share;
    }
    return fabs(share - 1) < 1e-9 ? products->entries->result->m / seconds : NAN;
}

void throughput_write(page *out, const report *source)
{
    group_list candidates = candidates_in(source);
    if (candidates.count == 0)
        return;
    grid table = grid_start("lrlrrl", "model|tokens at once|variant|threads|tokens a second|");
    for (const group *each = candidates.items; each < candidates.items + candidates.count; each++) {
        const result *first = each->entries->result;
        double rate = tokens_a_second(each);
        grid_add(&table, TONE_PLAIN, first->model);
        grid_take(&table, TONE_PLAIN, text_format("%.0f", first->m));
        grid_take(&table, TONE_PLAIN, key_variant(each->entries));
        grid_take(&table, TONE_PLAIN, text_format("%d", first->threads));
        grid_add(&table, TONE_STRONG, figure_of_number(rate).text);
        grid_add(&table, TONE_QUIET, isnan(rate) ? "it was not timed on every product" : "");
    }
    page_heading(out, "What the products allow");
    page_grid(out, &table);
    page_note(out, TONE_PLAIN,
              "These tokens a second leave out attention, norms, activations, sampling and any "
              "tensors that were skipped. Every token is put through the output layer. Weights "
              "come from the caches where they fit, which a whole model's do not (see --cache).");
    groups_free(&candidates);
}

void throughput_add_to_json(cJSON *root, const report *source)
{
    group_list candidates = candidates_in(source);
    cJSON *all = candidates.count ? json_add(root, "throughput", cJSON_CreateArray()) : NULL;
    for (size_t i = 0; i < candidates.count; i++) {
        const result *first = candidates.items[i].entries->result;
        cJSON *object = json_add(all, NULL, cJSON_CreateObject());
        json_add_text(object, "model", first->model);
        json_add_number(object, "tokens", first->m);
        json_add_text(object, "variant", first->variant);
        json_add_text(object, "params", first->params);
        json_add_number(object, "threads", first->threads);
        json_add_number(object, "tokens_per_second", tokens_a_second(&candidates.items[i]));
    }
    groups_free(&candidates);
}
