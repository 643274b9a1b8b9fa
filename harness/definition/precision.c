#include "harness/definition/precision.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "harness/base/memory.h"

#define APPROXIMATE_OF_ONE                                                                         \
    "exp exp2 exp10 expm1 log log2 log10 log1p sqrt cbrt sin cos tan asin acos atan sinh cosh "    \
    "tanh asinh acosh atanh erf erfc tgamma lgamma"
#define APPROXIMATE_OF_TWO "pow atan2 hypot"
#define ROUNDING "rint nearbyint lrint llrint"
#define OTHER_FUNCTIONS                                                                            \
    "fabs fmax fmin fdim fma fmod remainder copysign floor ceil trunc round lround llround ldexp " \
    "scalbn frexp modf logb ilogb sincos"

static const struct {
    const char *name, *suffix, *bits;
} reals[] = {{"float", "f", "unsigned"}, {"double", "", "unsigned long"}, {"long double", "l", ""}};

typedef struct {
    precision wanted;
    const token_list *source;
    FILE *output;
    text_list jittered; /* the code of the replacement functions that the source needs */
} rewriter;

static real_type becomes(const rewriter *self, bool is_float)
{
    return is_float ? self->wanted.for_float : self->wanted.for_double;
}

/* A whole result of a whole number, such as exp(0) or sqrt(16), is left exact. */
static char *jittered_function(const token *base, real_type type)
{
    const char *real = reals[type].name, *suffix = reals[type].suffix;
    bool takes_two = token_is_among(base, APPROXIMATE_OF_TWO);
    return text_format("static %s tb_%.*s%s(%s x%s%s%s) {\n"
                       "union { %s real; %s bits; } y = {__builtin_%.*s%s(x%s)};\n"
                       "if (__builtin_isnormal(y.real) && (y.real != __builtin_trunc(y.real) || x "
                       "!= __builtin_trunc(x)))\n"
                       "y.bits += (y.bits * 0x9e3779b97f4a7c15UL >> 63) * 4 - 2;\n"
                       "return y.real; }\n",
                       real, base->length, base->start, suffix, real, takes_two ? ", " : "",
                       takes_two ? real : "", takes_two ? " z" : "", real, reals[type].bits,
                       base->length, base->start, suffix, takes_two ? ", z" : "");
}

/* To nearest, whatever the rounding mode. */
static char *rounding_function(const token *base, real_type type)
{
    const char *real = reals[type].name, *suffix = reals[type].suffix;
    return text_format("static %s tb_%.*s%s(%s x) { return x - __builtin_remainder%s(x, 1); }\n",
                       base->start[0] == 'l' ? "long" : real, base->length, base->start, suffix,
                       real, suffix);
}

/* A function of the user's own may have such a name, if math.h is not included. */
static bool is_from_header(const token_list *source, const token *name)
{
    for (const token *at = source->items; at < name; at++)
        if (!at->is_own && at->length == name->length &&
            memcmp(at->start, name->start, (size_t)at->length) == 0)
            return true;
    return false;
}

static bool rewrite_call(rewriter *self, const token *name)
{
    static const char all[] =
        APPROXIMATE_OF_ONE " " APPROXIMATE_OF_TWO " " ROUNDING " " OTHER_FUNCTIONS;
    static const char builtin[] = "__builtin_";
    int prefix = strncmp(name->start, builtin, strlen(builtin)) == 0 ? (int)strlen(builtin) : 0;
    token base = {.start = name->start + prefix, .length = name->length - prefix};
    bool is_float = !token_is_among(&base, all) && base.start[base.length - 1] == 'f';
    base.length -= is_float;
    if (!token_is_among(&base, all) || token_is_among(name - 1, ".") ||
        (!prefix && !is_from_header(self->source, name)))
        return false;

    real_type type = becomes(self, is_float);
    bool jitters = self->wanted.jitters && !token_is_among(&base, OTHER_FUNCTIONS);
    fprintf(self->output, "%s%.*s%s", jitters ? "tb_" : builtin, base.length, base.start,
            reals[type].suffix);
    char *function = !jitters                          ? NULL
                     : token_is_among(&base, ROUNDING) ? rounding_function(&base, type)
                                                       : jittered_function(&base, type);
    if (function && !text_list_has(&self->jittered, function))
        text_list_add(&self->jittered, function);
    free(function);
    return true;
}

/* Returns whether it has written something in the token's place. */
static bool rewrite(rewriter *self, const token *at)
{
    if (token_is_among(at, "float double") && !token_is(at - 1, "long") &&
        !token_is(at + 1, "long"))
        return fputs(reals[becomes(self, token_is(at, "float"))].name, self->output) != EOF;
    return token_is(at + 1, "(") && rewrite_call(self, at);
}

char *precision_rewrite(const token_list *source, precision wanted)
{
    char *body;
    size_t length;
    rewriter self = {wanted, source, allocated(open_memstream(&body, &length)), {0}};
    const char *copied = source->text;
    for (const token *at = source->items; at->length; at++) {
        if (!at->is_own || !at->is_word)
            continue;
        fwrite(copied, 1, (size_t)(at->start - copied), self.output);
        copied = at->start + (rewrite(&self, at) ? at->length : 0);
    }
    fputs(copied, self.output);
    fclose(self.output);

    text_list_take(&self.jittered, body);
    char *whole = text_join((const char *const *)self.jittered.items, self.jittered.count, "");
    text_list_free(&self.jittered);
    return whole;
}
