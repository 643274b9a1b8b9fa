#include <stdlib.h>

#include "cli/option_table.h"
#include "harness/base/memory.h"
#include "harness/load/compiler.h"
#include "harness/load/keys.h"
#include "harness/problem/selection.h"

enum {
    OWN_RUNS =
        FOR_OP | FOR_CHECK | FOR_RUN | FOR_TUNE, /* the commands that run kernels, except grade */
    RUNS = OWN_RUNS | FOR_GRADE,
    COMPARES = OWN_RUNS & ~FOR_TUNE,
    TIMES = FOR_OP | FOR_RUN,
    WRITES = RUNS | FOR_INFO | FOR_COMPARE | FOR_REPORT | FOR_HISTORY,
    PICKS = FOR_PLOT | FOR_HISTORY,
    SWEEP = OPTION_LIST | OPTION_IN_SUITE,
};

#define EXPANSIONS ". {host} and {rank} in its name become the host's name and the shard's number"

/* clang-format off */
static const option table[] = {
    /* Problems */
    {"size", "SIZES", RUNS, SWEEP,
     "a list of sizes, such as 64,100x50x7,4k; or a range: 64..1024 doubles, and 100..1000+100 adds 100", NULL},
    {"dtype", "TYPES", RUNS, SWEEP,
     "the element type: f32 (default), f64, f16, bf16, bool, or i8 to u64, if the op supports it. qmatmul takes "
     "q8_0 (default), q4_0, q4_k or q6_k. add and sum can take one type for each operand, with the output's last: f16:f32:f32", NULL},
    {"layout", "c|f|step|flip|padded", RUNS, SWEEP,
     "how operands lie in memory. c or row: row-major (default); f, col or T: column-major; step: every other element; "
     "flip: negative strides; padded: gaps between rows. c:f gives each operand its own", NULL},
    {"set", "NAME=V1,V2", RUNS, SWEEP,
     "values for a floating-point parameter of an op file, or for an option of a built-in op", NULL},
    {"problem", "TEXT", RUNS, OPTION_IN_SUITE,
     "one problem, written as in a report: 'matmul 64x32x16 dtype=f16'", NULL},
    {"shapes", "FILE", RUNS, OPTION_IN_SUITE | OPTION_FILE,
     "read the sizes from a file: one on each line, a CSV or TSV table with a header such as M,N,K, or a benchdnn "
     "shape file. qmatmul also takes a MODEL.gguf", NULL},
    {"model", "llama-3-8b", RUNS, OPTION_IN_SUITE,
     "for qmatmul: run this model's matrix products, without needing its file", NULL},
    {"tokens", "COUNTS", RUNS, SWEEP,
     "how many tokens a model processes at once (default " PRESET_TOKENS ")", NULL},
    {"input", "FILE.npy", RUNS, OPTION_IN_SUITE | OPTION_FILE,
     "your own data; give it once for each input, in order. The files set the size, and the types unless --dtype converts them", NULL},

    /* Variants */
    {"variant", "NAMES", RUNS, SWEEP,
     "which implementations to run, or all (default: the CPU's, the installed libraries, and the GPU's if there is one)", NULL},
    {"kernel", "FILE", OWN_RUNS, OPTION_FILE,
     "your own kernel: a " KERNEL_SUFFIXES " file, or a folder of them. Built-in variants then run only if you name them. "
     "The options from --name to --tolerance apply to every kernel. To give one kernel its own, or its own dtype, "
     "write them after its file: 'mine.c function=sgemm align=32'", NULL},
    {"name", "NAME", OWN_RUNS, 0,
     "the kernel's name in the report (default: its file's name)", NULL},
    {"cc", "COMMAND", RUNS, 0,
     "the compiler for the kernel (default: $CC, $CXX or $FC)", NULL},
    {"flags", "FLAGS", RUNS, 0,
     "compiler and linker flags to add to the default ones", NULL},
    {"with", "FILES", OWN_RUNS, 0,
     "more source files that the kernel needs", NULL},
    {"function", "NAME", RUNS, 0,
     "the kernel's function, if it is not named after the op", NULL},
    {"call", "EXPRESSION", RUNS, 0,
     "how to call a function with another signature, using the op's parameter names: 'sgemm(m, n, k, a, k, b, n, c, n)'", NULL},
    {"order", "row|column", RUNS, 0,
     "whether the kernel expects row-major (default) or column-major matrices", NULL},
    {OUTPUT_KEY_OPTION, "set|added", RUNS, 0,
     "added: the kernel adds to the output, so tbench zeroes it first, and that counts in the time. After a file, write output=added", NULL},
    {"grid", "X,Y,Z", RUNS, 0,
     "how many groups (blocks) a .cl or .cu kernel is launched with, as C expressions: '(n+15)/16,(m+15)/16'", NULL},
    {"block", "X,Y,Z", RUNS, 0,
     "how many work-items (threads) each group has (default 1)", NULL},
    {"requires", "EXPRESSION", RUNS, 0,
     "the sizes that the kernel supports, as a C condition: 'm % 8 == 0 && n == k'", NULL},
    {"align", "BYTES", RUNS, 0,
     "the alignment that the kernel needs for its operands", NULL},
    {"values", "finite|normal|both", RUNS, 0,
     "limit the kernel's inputs. finite: no NaN or infinity; normal: no subnormals; both: none of them", NULL},
    {"tolerance", "SHARE", RUNS, 0,
     "allow the kernel an error of this fraction of the output's largest value", NULL},
    {"cflags", "FLAGS", RUNS, 0,
     "replace the default compiler flags for kernels and op files, which are " PRESET_CFLAGS, NULL},
    {"packed", "SYMBOL", OWN_RUNS, 0,
     "the kernel is a TVM packed function with this name", NULL},
    {"library", "NAME=PATH", RUNS | FOR_LIST, 0,
     "the shared library to load for a library variant: mkl=/opt/lib/libmkl_rt.so", NULL},
    {"param", "NAME=V1,V2", OWN_RUNS, SWEEP,
     "run a variant with each of these values of its parameter; tbench list shows the parameters", NULL},
    {"define", "NAME=V1,V2", OWN_RUNS, OPTION_LIST,
     "compile each kernel once for each value of a macro. -D is short for this, and ranges work: -D TILE=8..256", NULL},
    {"where", "EXPRESSION", OWN_RUNS, 0,
     "keep only the combinations of macros and parameters that meet this C condition: 'BM * BN <= 4096'", NULL},
    {"tuned", "FILE.json", COMPARES, OPTION_FILE,
     "use the best values from a report of tbench tune; its problems are then the default", NULL},
    {"threads", "COUNTS", RUNS | FOR_INFO, SWEEP,
     "thread counts, such as 1,2 or 1..max (default: every core that this process may use, or 1 with --kernel)", NULL},
    {"isa", "portable|avx2|avx512|neon", RUNS, SWEEP,
     "the widest instruction set that tbench's own kernels may use", NULL},
    {"device", "N", RUNS | FOR_LIST, OPTION_IN_SUITE,
     "the OpenCL or CUDA device, by its number in tbench info (default: the first GPU)", NULL},

    /* Measuring */
    {"baseline", "NAME", COMPARES, OPTION_IN_SUITE,
     "the variant that speed-ups are measured against; it is added to the run if need be (default: the first)", NULL},
    {"time", "SECONDS", RUNS, OPTION_IN_SUITE,
     "how long to time each result, in seconds or as 100ms or 2min (default 0.15)", NULL},
    {"precision", "PERCENT", TIMES | FOR_TUNE | FOR_GRADE, 0,
     "keep timing until each speed-up is known to within this much, such as 1%. For a single variant, it applies to the time", NULL},
    {"budget", "SECONDS", TIMES | FOR_TUNE | FOR_GRADE, 0,
     "the time that the whole command may spend on reaching --precision (default: 2min for each problem) or on tuning (default: 60s)", NULL},
    {"timeout", "SECONDS", RUNS, OPTION_IN_SUITE,
     "how long one call may take (default: 5, and more for large problems)", NULL},
    {"cache", "warm|cold", RUNS, SWEEP,
     "warm (default) reuses the operands; cold cycles through so many copies that none stays in a cache", NULL},
    {"seed", "N", RUNS, OPTION_IN_SUITE,
     "the seed for the random data, and for the order in which variants are timed (default 1)", NULL},
    {"fail-slower", "PERCENT", TIMES | FOR_COMPARE, 0,
     "exit with 3 if a result is clearly more than this much slower than the baseline, such as 3%. "
     "Exit with 1 if a kernel has a kind of caveat that the baseline does not", NULL},
    {"strict", NULL, OWN_RUNS, 0,
     "treat a kernel as wrong if it has a caveat that it did not declare, even at a size that is not being timed", NULL},
    {"all-cores", NULL, FOR_COMPARE, 0,
     "compare the results on each machine's highest thread count, even if the counts differ", NULL},
    {"shard", "I/N", OWN_RUNS, 0,
     "split the problems into N parts, and run part I, counting from 0. auto takes both numbers from Open MPI, PMI or Slurm", NULL},
    {"in-process", NULL, OWN_RUNS | FOR_INFO, 0,
     "run kernels in tbench's own process, for gdb, perf and sanitizers. A kernel's crash or hang then stops tbench", NULL},

    /* Output */
    {"format", "table|json|csv|md|gbench", RUNS | FOR_REPORT, 0,
     "the format of standard output (default: table); gbench is Google Benchmark's JSON", NULL},
    {"format", "table|json|csv|md", FOR_COMPARE | FOR_HISTORY, 0,
     "the format of standard output (default: table)", NULL},
    {"format", "table|json", FOR_INFO | FOR_LIST, 0,
     "the format of standard output (default: table)", NULL},
    {"json", NULL, WRITES | FOR_LIST, 0,
     "short for --format json", NULL},
    {"output", "FILE", WRITES & ~(FOR_INFO | FOR_TUNE | FOR_REPORT), OPTION_FILE,
     "also write a .json, .csv, .md, .svg or .html file" EXPANSIONS, NULL},
    {"output", "FILE", FOR_TUNE | FOR_REPORT, OPTION_FILE,
     "also write a .json, .csv, .md, .svg or .html file, or a .h file with the best values from tuning" EXPANSIONS, NULL},
    {"output", "FILE", FOR_INFO, OPTION_FILE,
     "also write a .json, .md or .html file" EXPANSIONS, NULL},
    {"output", "FILE", FOR_PLOT, OPTION_FILE,
     "the .svg or .html file to write", NULL},
    {"chart", "size|ladder|threads|parameters|roofline|machines|race|comparison|history|ranks", FOR_PLOT, 0,
     "which chart to draw (default: the one that suits the results; an .html page has them all)", NULL},
    {"title", "TEXT", (WRITES & ~FOR_INFO) | FOR_PLOT, 0,
     "the title of an .svg image or an .html page", NULL},
    {"variant", "NAMES", PICKS, OPTION_LIST,
     "show only these variants", NULL},
    {"problem", "TEXT", PICKS, 0,
     "show only the problems whose text or name has these words; may be repeated", NULL},
    {"size", "SIZES", PICKS, OPTION_LIST,
     "show only the problems of these sizes", NULL},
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
                unsigned traits = own->kind == VALUE_LIST ? OPTION_IN_SUITE : SWEEP;
                *found = (option){own->name, own->value, RUNS, traits, own->summary, op_at(i)};
                return true;
            }
    return false;
}

bool option_named(const char *name, option *found)
{
    for (size_t i = 0; option_at(i, found); i++)
        if (text_equal(found->name, name))
            return true;
    return false;
}

bool option_applies(const option *self, const command *to, const op *kind)
{
    bool is_general = self->commands == ~0U;
    return (is_general || self->commands & to->bit) && (!kind || !self->op || self->op == kind);
}

bool option_refuse(const option *self, const char *taker, failure *why)
{
    char *owners = NULL;
    for (size_t i = 0; op_at(i); i++)
        if (op_find_option(op_at(i), self->name))
            text_append(&owners, "%s%s", owners ? " and " : ", only of ", op_at(i)->name);
    failure_set(why, "--%s is not an option of %s%s", self->name, taker, owners ? owners : "");
    free(owners);
    return false;
}

bool options_suit_op(const settings *given, const op *kind, failure *why)
{
    option row;
    for (size_t i = 0; option_at(i, &row); i++)
        if (row.op && settings_get(given, row.name) && !op_find_option(kind, row.name))
            return option_refuse(&row, kind->name, why);
    return true;
}
