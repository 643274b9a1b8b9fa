/* tbench completion: a bash script, from the tables of commands, ops and options. */
#include <stdlib.h>

#include "cli/option_table.h"
#include "harness/load/registry.h"
#include "harness/problem/suite.h"

static void put_ops(void)
{
    for (size_t i = 0; op_at(i); i++)
        printf("%s ", op_at(i)->name);
}

static void put_variants(const op *kind)
{
    const tb_variant *variant;
    for (size_t i = 0; (variant = registry_at(kind ? kind->name : NULL, i)); i++)
        printf("%s ", variant->name);
}

static void put_command(const command *of, const op *kind)
{
    option row;
    printf("    %s)\n        options='", kind ? kind->name : of->name);
    for (size_t i = 0; option_at(i, &row); i++)
        if (option_applies(&row, of, kind))
            printf("--%s ", row.name);
    fputs("'\n        variants='", stdout);
    if (of->bit & (FOR_OP | FOR_CHECK | FOR_RUN))
        put_variants(kind);
    fputs("'\n        words='", stdout);
    if (of->bit & (FOR_CHECK | FOR_LIST))
        put_ops();
    char *name;
    for (size_t i = 0; of->bit & FOR_RUN && (name = suite_name_at(i)); i++) {
        printf("%s ", name);
        free(name);
    }
    puts("' ;;");
}

static void put_values(void)
{
    option row;
    for (size_t i = 0; option_at(i, &row); i++) {
        if (!row.value)
            continue;
        char *choices = text_replace(strchr(row.value, '|') ? row.value : "", "|", " ");
        printf("    --%s) words='%s' ;;\n", row.name, choices);
        free(choices);
    }
}

static exit_status carry_out(const invocation *call)
{
    (void)call;
    puts("# shellcheck shell=bash\n_tbench() {\n"
         "    local current=${COMP_WORDS[COMP_CWORD]} options='' variants='' words='' head=''\n"
         "    case ${COMP_WORDS[1]} in");
    for (size_t i = 0; op_at(i); i++)
        put_command(&op_command, op_at(i));
    for (size_t i = 1; command_at(i); i++)
        put_command(command_at(i), NULL);
    puts("    esac\n    [[ $current == -* ]] && words=$options\n"
         "    case ${COMP_WORDS[COMP_CWORD - 1]} in\n    -o) words='' ;;");
    put_values();
    fputs("    esac\n"
          "    [[ ${COMP_WORDS[COMP_CWORD - 1]} =~ ^--(variant|baseline)$ ]] && words=$variants\n"
          "    ((COMP_CWORD == 1)) && words='",
          stdout);
    put_ops();
    for (size_t i = 1; command_at(i); i++)
        printf("%s ", command_at(i)->name);
    puts("--help --version'\n    [[ $current == *,* ]] && head=${current%,*},\n"
         "    mapfile -t COMPREPLY < <(compgen -P \"$head\" -W \"$words\" -- \"${current##*,}\")\n"
         "}\ncomplete -o default -F _tbench tbench");
    return EXIT_RIGHT;
}

const command completion_command = {
    .name = "completion",
    .arguments = "",
    .summary = "print the bash completion script",
    .examples = "source <(tbench completion)\n",
    .carry_out = carry_out,
};
