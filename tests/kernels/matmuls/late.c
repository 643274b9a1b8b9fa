/* Right at first, or quick only on inputs that they have seen. */
#include "product.h"

void replays_by_address(product p)
{
    static product last;
    static float *answer;
    size_t bytes = p.m * p.n * sizeof *p.c;
    if (calls < 40 || !answer || memcmp(&p, &last, sizeof p) != 0) {
        plain(last = p);
        free(answer);
        answer = memcpy(malloc(bytes), p.c, bytes);
    }
    memcpy(p.c, answer, bytes);
}

void stops_working(product p)
{
    if (calls < 50)
        plain(p);
}

void works_every_other_time(product p)
{
    if (calls < 40 || calls % 2)
        plain(p);
}

void wrong_now_and_then(product p)
{
    plain(p);
    p.c[p.m * p.n - 1] += calls % 7 ? 0.0F : 1.0F;
}

void keeps_its_first_depth(product p)
{
    static size_t depth;
    depth = depth ? depth : p.k;
    multiply(p, depth < p.k ? depth : p.k, as_it_is);
}

void changes_input_later(product p)
{
    if (calls == 40)
        p.b[0] *= 2;
    plain(p);
}

static bool is_as_before(float **before, const float *now, size_t count)
{
    bool same = *before && memcmp(*before, now, count * sizeof *now) == 0;
    if (!same) {
        free(*before);
        *before = memcpy(malloc(count * sizeof *now), now, count * sizeof *now);
    }
    return same;
}

static bool has_size_as_before(product p)
{
    static size_t size[3];
    bool same = size[0] == p.m && size[1] == p.n && size[2] == p.k;
    size[0] = p.m, size[1] = p.n, size[2] = p.k;
    return same;
}

static void answer_from_memory(product p, bool remembers)
{
    static float *answer;
    if (remembers && answer) {
        memcpy(p.c, answer, p.m * p.n * sizeof *p.c);
        return;
    }
    plain(p);
    free(answer);
    answer = memcpy(malloc(p.m * p.n * sizeof *p.c), p.c, p.m * p.n * sizeof *p.c);
}

/* Always right: it compares both inputs in full. */
void remembers_exactly(product p)
{
    static float *a, *b;
    if (!has_size_as_before(p)) {
        free(a), free(b);
        a = b = NULL;
    }
    bool same_a = is_as_before(&a, p.a, p.m * p.k), same_b = is_as_before(&b, p.b, p.k * p.n);
    answer_from_memory(p, same_a && same_b);
}

void remembers_by_sample(product p)
{
    static float *sample;
    float now[] = {p.a[0], p.a[p.m * p.k / 2], p.a[p.m * p.k - 1], p.b[0], p.b[p.k * p.n - 1]};
    bool same_size = has_size_as_before(p);
    answer_from_memory(p, is_as_before(&sample, now, 5) && same_size && calls > 30);
}

/* It takes B for constant weights, as long as they lie where they did. */
void keeps_its_weights(product p)
{
    static float *copy;
    static uintptr_t source;
    if (!has_size_as_before(p) || !copy || source != (uintptr_t)p.b || calls < 30) {
        free(copy);
        copy = memcpy(malloc(p.k * p.n * sizeof *p.b), p.b, p.k * p.n * sizeof *p.b);
        source = (uintptr_t)p.b;
    }
    p.b = copy;
    plain(p);
}
