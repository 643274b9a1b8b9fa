#include "variants/rowwise/driver.h"

#include <stdint.h>
#include <string.h>

#include "variants/counts.h"
#include "variants/elementwise/line.h"

enum { PAGE = 4096, THREAD_BYTES = 64 << 10 /* the least that is worth waking a thread for */ };

typedef struct {
    row_kernel *kernel;
    row_block whole; /* without its pointers */
    int threads;
    size_t staged_rows; /* at a time; 0 if the operands are plain */

    /* Each thread has exps, and then perhaps x, y and the weights. */
    char *buffers;
    size_t row_bytes, exps_bytes, thread_bytes;
} rowwise_plan;

tb_status rowwise_prepare(tb_call *call, row_kernel *kernel)
{
    const tb_machine *machine = call->machine;
    size_t cols = line_length(&call->out), rows = tb_elements(&call->out) / cols;
    size_t row_bytes = cols * tb_size_of(call->out.dtype), bytes = 2 * rows * row_bytes;
    bool is_plain = tb_is_contiguous(&call->out);
    for (size_t i = 0; i < call->inputs; i++)
        is_plain &= tb_is_contiguous(&call->in[i]);

    rowwise_plan plan = {
        .kernel = kernel,
        .whole = {.rows = rows,
                  .cols = cols,
                  .dtype = call->out.dtype,
                  .streams = is_plain && bytes > machine->l3 / 2 && row_bytes >= 256,
                  .scale = 1,
                  .eps = (float)tb_attribute_of(call, "eps")},
        .threads =
            (int)smaller(smaller((size_t)call->threads, rows), larger(bytes / THREAD_BYTES, 1)),
        .staged_rows = is_plain ? 0 : divide_up(machine->l1 / 4, row_bytes),
        .row_bytes = row_bytes,
        .exps_bytes = tb_is_op(call, "softmax") ? round_up(cols, ROW_SLACK) * sizeof(float) : 0,
    };
    plan.thread_bytes =
        round_up(plan.exps_bytes + (is_plain ? 1 : (2 * plan.staged_rows + 1) * row_bytes), PAGE);
    plan.buffers = machine->scratch(plan.thread_bytes * (size_t)plan.threads);
    call->state = machine->scratch(sizeof plan);
    if (!plan.buffers || !call->state)
        return tb_fail(call, TB_ERROR, "no memory for the rows' buffers");
    memcpy(call->state, &plan, sizeof plan);
    (void)snprintf(call->impl, sizeof call->impl, "%s on %d thread%s%s",
                   simd_isa_name(machine->isa), plan.threads, plan.threads == 1 ? "" : "s",
                   plan.whole.streams ? ", streaming stores" : "");
    return TB_OK;
}

static void copy_rows(const tb_tensor *tensor, size_t first, size_t rows, char *plain,
                      bool to_plain)
{
    size_t cols = line_length(tensor), size = tb_size_of(tensor->dtype);
    for (size_t row = first; row < first + rows; row++) {
        line strided = line_from(tensor, row * cols);
        for (size_t i = 0; i < cols; i++, plain += size) {
            void *to = to_plain ? plain : line_at(strided, i);
            const void *from = to_plain ? line_at(strided, i) : plain;
            if (size == sizeof(float))
                memcpy(to, from, sizeof(float));
            else
                memcpy(to, from, sizeof(uint16_t));
        }
    }
}

static void run_staged(const tb_call *call, row_block block, size_t first, size_t end, char *buffer)
{
    const rowwise_plan *plan = call->state;
    char *y = buffer + plan->staged_rows * plan->row_bytes;
    char *weight = y + plan->staged_rows * plan->row_bytes;
    block.x = buffer, block.y = y, block.weight = weight;
    if (call->inputs > 1)
        copy_rows(&call->in[1], 0, 1, weight, true);
    for (size_t row = first; row < end; row += block.rows) {
        block.rows = smaller(plan->staged_rows, end - row);
        copy_rows(&call->in[0], row, block.rows, buffer, true);
        plan->kernel(&block);
        copy_rows(&call->out, row, block.rows, y, false);
    }
}

static void run_share(void *argument, int thread, int threads)
{
    const tb_call *call = argument;
    const rowwise_plan *plan = call->state;
    row_block block = plan->whole;
    size_t first = block.rows * (size_t)thread / (size_t)threads;
    size_t end = block.rows * (size_t)(thread + 1) / (size_t)threads;
    char *buffer = plan->buffers + (size_t)thread * plan->thread_bytes;
    block.exps = (float *)buffer;
    if (plan->staged_rows) {
        run_staged(call, block, first, end, buffer + plan->exps_bytes);
        return;
    }
    block.rows = end - first;
    block.x = (const char *)call->in[0].data + first * plan->row_bytes;
    block.y = (char *)call->out.data + first * plan->row_bytes;
    block.weight = call->in[call->inputs - 1].data;
    plan->kernel(&block);
}

tb_status rowwise_run(tb_call *call)
{
    const rowwise_plan *plan = call->state;
    if (plan->threads > 1)
        call->machine->parallel(plan->threads, run_share, call);
    else
        run_share(call, 0, 1);
    return TB_OK;
}
