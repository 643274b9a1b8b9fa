/* An add on a device of its own. With EXCLUSIVE, only one process at a time can open that. */
#include <fcntl.h>
#include <sys/file.h>

#include "tbench.h"

static tb_status describe(tb_call *call, bool measures, tb_device *device)
{
    (void)call, (void)measures;
    *device = (tb_device){.name = "Abacus", .gflops = 1e6, .gbps = 1e6};
    return TB_OK;
}

static tb_status prepare(tb_call *call)
{
#ifdef EXCLUSIVE
    static int device = -1;
    device = device < 0 ? open("device.lock", O_CREAT | O_RDONLY, 0600) : device;
    if (flock(device, LOCK_EX | LOCK_NB) != 0)
        return tb_fail(call, TB_ERROR, "the device is busy");
#endif
    (void)call;
    return TB_OK;
}

static tb_status run(tb_call *call)
{
    float *out = call->out.data;
    for (size_t i = 0; i < tb_elements(&call->out); i++)
        out[i] = *(float *)tb_locate(&call->in[0], call->out.axes, i) +
                 *(float *)tb_locate(&call->in[1], call->out.axes, i);
    return TB_OK;
}

static const tb_device_api beads = {"beads", NULL, describe};
static const tb_variant own = {.op = "add", .device = &beads, .prepare = prepare, .run = run};
TB_REGISTER(own)
