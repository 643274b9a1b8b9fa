/* A C source that has been through the preprocessor, as tokens. */
#ifndef HARNESS_DEFINITION_TOKENS_H
#define HARNESS_DEFINITION_TOKENS_H

#include "harness/base/text.h"

typedef struct {
    const char *start; /* in the text */
    int length;
    bool is_word; /* an identifier or a keyword */
    bool is_own;  /* it comes from no system header */
} token;

/* Punctuation comes one character at a time, and the lines that start with # are left out. */
typedef struct {
    char *text;
    token *items; /* an empty one stands before the first, and after the last */
    size_t count;
} token_list;

token_list tokens_of(char *text); /* takes ownership of `text` */
void tokens_free(token_list *self);

bool token_is(const token *self, const char *text);
bool token_is_among(const token *self, const char *words); /* "static inline" */

/* The token after the bracket that closes this one. */
const token *token_after_group(const token *opening);

/* The text from `first` up to `end`, on one line. */
char *tokens_spell(const token *first, const token *end);

#endif
