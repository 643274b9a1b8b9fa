/* Tasks of many rows. Several panels take each block of keys in turn, while it is in the cache. */
#include "variants/attention/flash.h"

enum { MOST_TASK_ROWS = 128, MOST_PANELS = MOST_TASK_ROWS / 8, TASKS_PER_THREAD = 4 };

/* A panel has its queries and its sums, and for each query its most, total and visible. */
static size_t floats_of_panels(const flash_plan *plan, size_t rows)
{
    return rows * (2 * plan->padded_depth + 3);
}

/* For rows on their way in or out, and their scales. */
static size_t floats_of_staging(const flash_plan *plan)
{
    size_t width = plan->kernels->panel_width;
    return width * plan->padded_depth + larger(width, plan->padded_depth);
}

void panels_plan(flash_plan *plan, size_t threads)
{
    size_t width = plan->kernels->panel_width, all_rows = plan->size.kv_heads * plan->group_rows;
    size_t fair =
        threads > 1 ? all_rows / (TASKS_PER_THREAD * threads) / width * width : MOST_TASK_ROWS;
    plan->task_rows = smaller(larger(fair, width), MOST_TASK_ROWS);
    if (all_rows < threads * width)
        plan->task_rows = round_up(divide_up(all_rows, threads), plan->kernels->lanes);
    plan->tasks_per_head = divide_up(plan->group_rows, plan->task_rows);
    plan->thread_floats = flash_block_floats(plan) + floats_of_staging(plan) +
                          floats_of_panels(plan, plan->task_rows);
}

static void fill(float *floats, size_t count, float value)
{
    for (size_t i = 0; i < count; i++)
        floats[i] = value;
}

/* The lanes past the last row get queries of zeros. */
static query_panel start_panel(const flash_plan *plan, size_t first, size_t rows, float *staging,
                               float *memory)
{
    size_t width = round_up(rows, plan->kernels->lanes), depth = plan->padded_depth;
    float *sums = memory + width * depth, *most = sums + width * depth, *total = most + width;
    float *scales = staging + width * depth;
    int32_t *visible = (int32_t *)(total + width);
    query_panel panel = {width, plan->size.depth, memory, sums, most, total, visible, SIZE_MAX, 0};

    flash_read_rows(plan, ATTENTION_Q, first, rows, staging);
    fill(staging + rows * depth, (width - rows) * depth, 0);
    fill(scales, depth, plan->size.scale * SCORE_TO_POWER);
    plan->kernels->transpose(width, depth, staging, scales, memory);
    fill(sums, width * depth, 0);
    fill(most, width, -INFINITY);
    fill(total, width, 0);
    for (size_t lane = 0; lane < width; lane++) {
        size_t keys = attention_visible(&plan->size, first + smaller(lane, rows - 1));
        visible[lane] = (int32_t)keys;
        panel.least_visible = smaller(panel.least_visible, keys);
        panel.most_visible = larger(panel.most_visible, keys);
    }
    return panel;
}

static void finish_panel(const flash_plan *plan, const query_panel *panel, size_t first,
                         size_t rows, float *staging)
{
    for (size_t lane = 0; lane < panel->width; lane++)
        panel->total[lane] = 1 / panel->total[lane];
    plan->kernels->transpose(plan->padded_depth, panel->width, panel->sums, panel->total, staging);
    flash_write_rows(plan, first, rows, staging);
}

/* A head's last rows go first: under a causal mask they take longest. */
void panels_run_task(const flash_plan *plan, size_t task, float *buffer)
{
    size_t head = task / plan->tasks_per_head, width = plan->kernels->panel_width;
    size_t start = (plan->tasks_per_head - 1 - task % plan->tasks_per_head) * plan->task_rows;
    size_t first = head * plan->group_rows + start,
           rows = smaller(plan->task_rows, plan->group_rows - start);
    float *staging = buffer + flash_block_floats(plan), *memory = staging + floats_of_staging(plan);

    query_panel panels[MOST_PANELS];
    size_t count = divide_up(rows, width), keys = 0;
    for (size_t i = 0; i < count; i++) {
        panels[i] = start_panel(plan, first + i * width, smaller(width, rows - i * width), staging,
                                memory + floats_of_panels(plan, i * width));
        keys = larger(keys, panels[i].most_visible);
    }
    for (size_t key = 0; key < keys; key += MOST_BLOCK_KEYS) {
        key_block block = flash_block(plan, head, key, keys, buffer);
        for (size_t i = 0; i < count; i++)
            if (key < panels[i].most_visible)
                plan->kernels->attend_panel(&panels[i], &block);
    }
    for (size_t i = 0; i < count; i++)
        finish_panel(plan, &panels[i], first + i * width, smaller(width, rows - i * width),
                     staging);
}
