/* tbench header */
#include "cli/commands.h"
#include "harness/load/compiler.h"

static exit_status carry_out(const invocation *call)
{
    (void)call;
    fputs(contract_header(), stdout);
    return EXIT_RIGHT;
}

const command header_command = {
    .name = "header",
    .arguments = "",
    .summary = "print tbench.h, for building a kernel into a .so yourself",
    .examples = "tbench header > tbench.h\n",
    .carry_out = carry_out,
};
