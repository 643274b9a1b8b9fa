/* Fast: flash attention, which never stores the score matrix. See flash.h. */
#include "variants/attention/flash.h"

enum {
    PAGE_FLOATS = 1024,
    THREAD_WORK = 1 << 16 /* the least that is worth waking a thread for */
};

static tb_status prepare(tb_call *call)
{
    flash_plan *plan = call->state = call->machine->scratch(sizeof *plan);
    if (!plan)
        return tb_fail(call, TB_ERROR, "no memory for the plan");
    attention_problem size = plan->size = attention_problem_of(call);
    if (size.keys > INT32_MAX)
        return tb_fail(call, TB_UNSUPPORTED, "takes fewer than 2^31 keys");
    plan->call = call;
    plan->kernels = SIMD_CHOOSE(attention_kernels, call->machine->isa);
    plan->padded_depth = round_up(size.depth, plan->kernels->lanes);
    plan->group_rows = attention_group_rows(&size);
    /* A panel costs the same however few of its lanes are in use. */
    plan->uses_panels = plan->group_rows > smaller(plan->kernels->lanes * 3 / 4, MOST_DECODED_ROWS);

    double work = (double)tb_elements(&call->out) * (double)size.keys;
    size_t threads = (size_t)fmin(call->threads, fmax(work / (double)THREAD_WORK, 1));
    if (plan->uses_panels)
        panels_plan(plan, threads);
    else if (!decode_plan(plan, threads))
        return tb_fail(call, TB_ERROR, "no memory for the sums");
    plan->tasks = size.kv_heads * plan->tasks_per_head;
    plan->threads = (int)smaller(threads, plan->tasks);
    plan->thread_floats = round_up(plan->thread_floats, PAGE_FLOATS);
    plan->buffers =
        call->machine->scratch((size_t)plan->threads * plan->thread_floats * sizeof(float));
    (void)snprintf(call->impl, sizeof call->impl, "%s, %zu %s by %d keys on %d thread%s",
                   simd_isa_name(call->machine->isa), plan->task_rows,
                   plan->uses_panels ? "queries in panels" : "single queries", MOST_BLOCK_KEYS,
                   plan->threads, plan->threads == 1 ? "" : "s");
    return plan->buffers ? TB_OK : tb_fail(call, TB_ERROR, "no memory for the blocks");
}

/* A thread's first task is always the same, so that it finds a small problem's data in its cache.
 */
static void run_tasks(void *argument, int thread, int threads)
{
    flash_plan *plan = argument;
    float *buffer = plan->buffers + (size_t)thread * plan->thread_floats;
    for (size_t task = (size_t)thread; task < plan->tasks;
         task = (size_t)threads + atomic_fetch_add(&plan->next_task, 1))
        (plan->uses_panels ? panels_run_task : decode_run_task)(plan, task, buffer);
}

static tb_status run(tb_call *call)
{
    flash_plan *plan = call->state;
    plan->call = call;
    plan->next_task = 0;
    call->machine->parallel(plan->threads, run_tasks, plan);
    if (!plan->uses_panels)
        decode_merge_parts(plan);
    return TB_OK;
}

static const tb_variant fast = {
    .op = "attention",
    .name = "fast",
    .summary = "flash attention: blocks of keys, and a running softmax",
    .order = 50,
    .dtypes = F32_STORAGE_TYPES,
    .features = TB_THREADED | TB_STRIDED | TB_STEP,
    .prepare = prepare,
    .run = run,
    .step = {.builds_on = "unfused"},
};
TB_REGISTER(fast)
