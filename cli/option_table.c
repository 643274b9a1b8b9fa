#include "cli/options.h"
#include "harness/base/memory.h"
#include "harness/load/compiler.h"
#include "harness/load/keys.h"
#include "harness/problem/selection.h"

enum {
    OWN_RUNS =
        FOR_OP | FOR_CHECK | FOR_RUN | FOR_TUNE, /* of one's own kernels, and not a class's */
    RUNS = OWN_RUNS | FOR_GRADE,
    COMPARES = OWN_RUNS & ~FOR_TUNE,
    TIMES = FOR_OP | FOR_RUN,
    WRITES = RUNS | FOR_INFO | FOR_COMPARE | FOR_REPORT | FOR_HISTORY,
    PICKS = FOR_PLOT | FOR_HISTORY,
    SWEEP = OPTION_LIST | OPTION_IN_SUITE,
};

/* clang-format off */
static const option table[] = {
    /* Problems */
    {"size", "SIZES", RUNS, SWEEP,
     "sizes, lists and ranges: 64,100x50x7 or 64..1024 (doubling) or 100..1000+100", NULL},
    {"dtype", "TYPES", RUNS, SWEEP,
     "f32 (default), f64, f16, bf16, bool or i8 to u64, as far as the op has them; for qmatmul q8_0 (default), q4_0, q4_k or q6_k; add and sum take "
     "one for each operand, the output's last: f16:f32:f32", NULL},
    {"layout", "c|f|step|flip|padded", RUNS, SWEEP,
     "row-major (default), axes reversed, every other element, negative strides, or gaps between "
     "the rows; or one for each operand: c:f", NULL},
    {"set", "NAME=V1,V2", RUNS, SWEEP,
     "sweeps a floating scalar of an op file, or an option of a built-in op", NULL},
    {"problem", "TEXT", RUNS, OPTION_IN_SUITE,
     "one problem, as a report spells it", NULL},
    {"shapes", "FILE", RUNS, OPTION_IN_SUITE | OPTION_FILE,
     "sizes from a text file, one a line, or from benchdnn's matmul and ip shape files; for qmatmul also a MODEL.gguf", NULL},
    {"model", "llama-3-8b", RUNS, OPTION_IN_SUITE,
     "for qmatmul: the products of this model, with no file", NULL},
    {"tokens", "COUNTS", RUNS, SWEEP,
     "how many tokens go through a model's products together (default " PRESET_TOKENS ")", NULL},
    {"input", "FILE.npy", RUNS, OPTION_IN_SUITE | OPTION_FILE,
     "your own operands, in order; they give the size and the types", NULL},

    /* Variants */
    {"variant", "NAMES", RUNS, SWEEP,
     "variants, or all (default: those on the CPU, installed libraries, and a real GPU's)", NULL},
    {"kernel", "FILE", OWN_RUNS, OPTION_FILE,
     "your own kernels, in " KERNEL_SUFFIXES " files or in a folder; only the variants named besides "
     "run. The options up to --tolerance can follow a name as keys, for it alone, and so can dtype= "
     "and output=: 'mine.c function=sgemm align=32'", NULL},
    {"name", "NAME", OWN_RUNS, 0,
     "a kernel's name in the report (default: its file's)", NULL},
    {"cc", "COMMAND", RUNS, 0,
     "a kernel's compiler (default: $CC, $CXX or $FC)", NULL},
    {"flags", "FLAGS", RUNS, 0,
     "added to a kernel's default flags; -l works", NULL},
    {"with", "FILES", OWN_RUNS, 0,
     "more source files of a kernel", NULL},
    {"function", "NAME", RUNS, 0,
     "a kernel has the short form under this name", NULL},
    {"call", "EXPRESSION", RUNS, 0,
     "how to call a kernel, with the short form's parameters: 'sgemm(m, n, k, a, k, b, n, c, n)'", NULL},
    {"order", "row|column", RUNS, 0,
     "a kernel multiplies matrices that are stored in this order (default: row)", NULL},
    {OUTPUT_KEY_OPTION, "set|added", RUNS, 0,
     "as output=added: a kernel adds into the output, so that is zeroed first, on the clock", NULL},
    {"grid", "X,Y,Z", RUNS, 0,
     "the groups to launch a .cl or .cu kernel with, in C: '(n+15)/16,(m+15)/16'", NULL},
    {"block", "X,Y,Z", RUNS, 0,
     "the work-items in each group, likewise (default 1)", NULL},
    {"requires", "EXPRESSION", RUNS, 0,
     "the sizes that a kernel takes, in C: 'm % 8 == 0 && n == k'", NULL},
    {"align", "BYTES", RUNS, 0,
     "a kernel needs its operands at multiples of so many bytes", NULL},
    {"values", "finite|normal|both", RUNS, 0,
     "a kernel takes no NaN and infinity, no subnormals, or neither", NULL},
    {"tolerance", "SHARE", RUNS, 0,
     "a kernel may be off by this share of the output's largest value", NULL},
    {"cflags", "FLAGS", RUNS, 0,
     "in place of the default flags for kernels and op files, which are " PRESET_CFLAGS, NULL},
    {"packed", "SYMBOL", OWN_RUNS, 0,
     "the kernel is a TVM packed function of this name", NULL},
    {"library", "NAME=PATH", RUNS | FOR_LIST, 0,
     "the shared library that a library variant loads", NULL},
    {"param", "NAME=V1,V2", OWN_RUNS, SWEEP,
     "sweeps a variant's parameter; tbench list shows them", NULL},
    {"define", "NAME=V1,V2", OWN_RUNS, OPTION_LIST,
     "compiles each kernel once for each value of a macro; also -D, and with ranges: TILE=8..256", NULL},
    {"where", "EXPRESSION", OWN_RUNS, 0,
     "keeps only such combinations of defines and parameters, in C: 'BM * BN <= 4096'", NULL},
    {"tuned", "FILE.json", COMPARES, OPTION_FILE,
     "runs with the winners in a report of tbench tune, and by default on its problems", NULL},
    {"threads", "COUNTS", RUNS | FOR_INFO, SWEEP,
     "such as 1,2 or 1..max (default: the cores that this process may use; with --kernel, 1)", NULL},
    {"isa", "portable|avx2|avx512|neon", RUNS, SWEEP,
     "caps the instruction set of tbench's own kernels", NULL},
    {"device", "N", RUNS | FOR_LIST, OPTION_IN_SUITE,
     "which device, as tbench info numbers them (default: the first GPU)", NULL},

    /* Measuring */
    {"baseline", "NAME", COMPARES, OPTION_IN_SUITE,
     "what speed-ups are against; added if missing (default: the first variant)", NULL},
    {"time", "SECONDS", RUNS, OPTION_IN_SUITE,
     "how long each result is timed, in seconds or as 100ms or 2min (default 0.15)", NULL},
    {"precision", "PERCENT", TIMES | FOR_TUNE | FOR_GRADE, 0,
     "go on until each speed-up's interval, or a lone variant's time's, is within this much of it: 1%", NULL},
    {"budget", "SECONDS", TIMES | FOR_TUNE | FOR_GRADE, 0,
     "what the whole command may take to reach --precision (default: 2min a problem), or to tune (60s)", NULL},
    {"timeout", "SECONDS", RUNS, OPTION_IN_SUITE,
     "for one call (default: 5, and more as the work grows)", NULL},
    {"cache", "warm|cold", RUNS, SWEEP,
     "cold rotates through enough copies of the operands to defeat the last cache", NULL},
    {"seed", "N", RUNS, OPTION_IN_SUITE,
     "for the data and the order of turns (default 1)", NULL},
    {"fail-slower", "PERCENT", TIMES | FOR_COMPARE, 0,
     "exit with 3 if anything is, with confidence, this much slower than the baseline: 3%; "
     "and with 1 if a kernel has a kind of caveat that it has not", NULL},
    {"strict", NULL, OWN_RUNS, 0,
     "a kernel with an undeclared caveat is wrong, even if that shows only at another size", NULL},
    {"all-cores", NULL, FOR_COMPARE, 0,
     "join each run's results on the most threads, although the counts differ", NULL},
    {"shard", "I/N", OWN_RUNS, 0,
     "run this share of the problems, I from 0; auto reads the Open MPI, PMI or Slurm rank", NULL},
    {"in-process", NULL, OWN_RUNS | FOR_INFO, 0,
     "no worker processes, for gdb, perf and sanitizers; a crash or a hang is then tbench's", NULL},

    /* Output */
    {"format", "table|json|csv|md|gbench", WRITES | FOR_LIST, 0,
     "for standard output (default: table)", NULL},
    {"json", NULL, WRITES | FOR_LIST, 0,
     "short for --format json", NULL},
    {"output", "FILE", WRITES | FOR_PLOT, OPTION_FILE,
     "also write a .json, .csv, .md, .svg or .html file, or the winners of tuning as a .h; {host} and {rank} expand", NULL},
    {"chart", "size|ladder|threads|parameters|roofline|machines|race|comparison|history|ranks", FOR_PLOT, 0,
     "which chart (default: the one that suits the results; a page has them all)", NULL},
    {"title", "TEXT", (WRITES & ~FOR_INFO) | FOR_PLOT, 0,
     "the title of an image or a page", NULL},
    {"variant", "NAMES", PICKS, OPTION_LIST,
     "only these variants", NULL},
    {"problem", "TEXT", PICKS, 0,
     "only the problems whose text or name has these words in it; may be repeated", NULL},
    {"size", "SIZES", PICKS, OPTION_LIST,
     "only the problems of these sizes", NULL},
    {"label", "TEXT", RUNS, 0,
     "a name for this run in charts and comparisons", NULL},
    {"dump", "DIR", RUNS, OPTION_FILE,
     "save each problem's inputs, expected output and actual outputs as .npy files", NULL},
    {"help", NULL, ~0U, 0,
     "show this help", NULL},
};
/* clang-format on */

bool option_at(size_t index, option *found)
{
    if (index < COUNT_OF(table)) {
        *found = table[index];
        return true;
    }
    index -= COUNT_OF(table);
    for (size_t i = 0; op_at(i); i++)
        for (const op_option *own = op_at(i)->options; own && own->name; own++)
            if (index-- == 0) {
                unsigned traits = own->keeps_commas ? OPTION_IN_SUITE : SWEEP;
                *found = (option){own->name, own->value, RUNS, traits, own->summary, op_at(i)};
                return true;
            }
    return false;
}

bool option_applies(const option *self, const command *to, const op *kind)
{
    bool is_general = self->commands == ~0U;
    return (is_general || self->commands & to->bit) && (!kind || !self->op || self->op == kind);
}

bool options_suit_op(const settings *given, const op *kind, failure *why)
{
    option row;
    for (size_t i = 0; option_at(i, &row); i++)
        if (row.op && settings_get(given, row.name) && !op_find_option(kind, row.name))
            return fail(why, "--%s is no option of %s, only of %s", row.name, kind->name,
                        row.op->name);
    return true;
}
