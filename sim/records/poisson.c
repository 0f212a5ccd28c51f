#include "records/poisson.h"

#include <glib.h>
#include <gsl/gsl_randist.h>
#include <math.h>
#include <stdbool.h>

enum {
    LEAF_MASS = 16,
    LEAF_CAPACITY = 72, /* a leaf holds more once in 1e25 */
    ROOT_HEIGHT = 40,
    POPCOUNT_LIMIT = 256, /* above it a normal draw stands in for the binomial */
    PLACE_BITS = 21,      /* three places from one draw */
    PLACES_PER_DRAW = 3,
    LANES = 4,
};

#define PLACES_PER_LEAF ((double)(1 << PLACE_BITS))

/* The points of one node are those from `first` up to `end`. */
typedef struct Node {
    int64_t first;
    int64_t end;
} Node;

struct PoissonProcess {
    RandomKey key;
    int height;                    /* of the lowest node that covers the reach */
    uint64_t path_leaf;            /* `path` leads here */
    uint64_t open_leaf;            /* whose points are in `places` */
    Node open;                     /* empty when no leaf is open */
    int32_t places[LEAF_CAPACITY]; /* sorted */
    Node path[];                   /* by height */
};

static RandomKey node_key(const PoissonProcess *process, int height, uint64_t index)
{
    return random_bits(process->key, index << 6 | (uint64_t)height);
}

static inline int count_ones(uint64_t bits)
{
    /* Without a flag for newer processors, __builtin_popcountll is a slower library call. */
    bits -= (bits >> 1) & 0x5555555555555555U;
    bits = (bits & 0x3333333333333333U) + ((bits >> 2) & 0x3333333333333333U);
    return (int)((((bits + (bits >> 4)) & 0x0f0f0f0f0f0f0f0fU) * 0x0101010101010101U) >> 56);
}

static double normal(RandomKey key, double mean, double variance)
{
    RandomStream stream = {.key = key};
    gsl_rng generator = random_as_gsl(&stream);
    return mean + gsl_ran_gaussian_ziggurat(&generator, sqrt(variance));
}

/* How many of `count` points fall in the lower half. */
static int64_t split(RandomKey key, int64_t count)
{
    if (count > POPCOUNT_LIMIT) {
        int64_t lower = (int64_t)(normal(key, (double)count / 2, (double)count / 4) + 0.5);
        return CLAMP(lower, 0, count);
    }
    int64_t lower = 0;
    uint64_t bits = key;
    for (; count >= 64; count -= 64) {
        lower += count_ones(bits);
        bits = random_bits(key, (uint64_t)count);
    }
    return lower + count_ones(bits & (((uint64_t)1 << count) - 1));
}

static int64_t middle_of(const PoissonProcess *process, Node node, int height, uint64_t index)
{
    return node.first + split(node_key(process, height, index), node.end - node.first);
}

static void descend_to_leaf(PoissonProcess *process, uint64_t leaf, int height)
{
    for (; height > 0; height--) {
        Node node = process->path[height];
        int64_t middle = middle_of(process, node, height, leaf >> height);
        bool upper = (leaf >> (height - 1)) & 1;
        process->path[height - 1] = (Node){upper ? middle : node.first, upper ? node.end : middle};
    }
    process->path_leaf = leaf;
}

static void descend_to_point(PoissonProcess *process, int64_t point)
{
    int height = 0;
    while (point < process->path[height].first || point >= process->path[height].end)
        height++;
    uint64_t index = process->path_leaf >> height;
    for (; height > 0; height--) {
        Node node = process->path[height];
        int64_t middle = middle_of(process, node, height, index);
        bool upper = point >= middle;
        process->path[height - 1] = (Node){upper ? middle : node.first, upper ? node.end : middle};
        index = index * 2 + upper;
    }
    process->path_leaf = index;
}

/* Draws the places, in no order, of the points in the leaf that the path leads to. */
static int draw_places(const PoissonProcess *process, int32_t *places)
{
    int count = (int)MIN(process->path[0].end - process->path[0].first, LEAF_CAPACITY);
    RandomKey key = node_key(process, 0, process->path_leaf);
    for (int i = 0; i < count; i += PLACES_PER_DRAW) {
        uint64_t bits = random_bits(key, (uint64_t)i);
        for (int part = 0; part < PLACES_PER_DRAW; part++)
            places[i + part] = (int32_t)((bits >> (part * PLACE_BITS)) & ((1U << PLACE_BITS) - 1));
    }
    return count;
}

/* Sorts by counting smaller elements, which has no branch to mispredict and runs on vector units. */
static void open_leaf(PoissonProcess *process)
{
    int32_t places[LEAF_CAPACITY + LANES] = {0};
    int count = draw_places(process, places);
    for (int i = 0; i < count; i++)
        places[i] = places[i] << 7 | i; /* no two alike */
    for (int i = count; i < count + LANES; i++)
        places[i] = INT32_MAX;
    for (int i = 0; i < count; i += LANES) {
        int32_t ranks[LANES] = {0};
        for (int other = 0; other < count; other++)
            for (int lane = 0; lane < LANES; lane++)
                ranks[lane] += places[other] < places[i + lane];
        for (int lane = 0; lane < LANES && i + lane < count; lane++)
            process->places[ranks[lane]] = places[i + lane] >> 7;
    }
    process->open_leaf = process->path_leaf;
    process->open = process->path[0];
}

PoissonProcess *poisson_new(RandomKey key, double reach)
{
    int height = 0;
    while (height < ROOT_HEIGHT && ldexp(LEAF_MASS, height) <= reach)
        height++;
    PoissonProcess *process = g_malloc0(sizeof *process + (size_t)(height + 1) * sizeof(Node));
    process->key = key;
    process->height = height;
    process->open_leaf = UINT64_MAX;
    Node node = {0, (int64_t)normal(key, POISSON_MAX_MASS, POISSON_MAX_MASS)};
    for (int above = ROOT_HEIGHT; above > height; above--)
        node.end = middle_of(process, node, above, 0);
    process->path[height] = node;
    descend_to_leaf(process, 0, height);
    return process;
}

void poisson_free(PoissonProcess *process)
{
    g_free(process);
}

int64_t poisson_count(PoissonProcess *process, double mass)
{
    /* A point lies at the upper edge of its place, so none is at mass 0. */
    double leaves = mass / LEAF_MASS;
    uint64_t leaf = (uint64_t)(int64_t)leaves;
    int32_t limit = (int32_t)((leaves - (double)(int64_t)leaf) * PLACES_PER_LEAF);
    int below = 0;
    if (leaf == process->open_leaf) {
        int count = (int)MIN(process->open.end - process->open.first, LEAF_CAPACITY);
        for (int i = 0; i < count; i++)
            below += process->places[i] < limit;
        return process->open.first + below;
    }
    if (leaf != process->path_leaf)
        descend_to_leaf(process, leaf, 64 - __builtin_clzll(leaf ^ process->path_leaf));
    int32_t places[LEAF_CAPACITY];
    int count = draw_places(process, places);
    for (int i = 0; i < count; i++)
        below += places[i] < limit;
    return process->path[0].first + below;
}

double poisson_mass(PoissonProcess *process, int64_t index)
{
    if (index < process->open.first || index >= process->open.end) {
        if (index >= process->path[process->height].end)
            return HUGE_VAL;
        descend_to_point(process, index);
        open_leaf(process);
    }
    int32_t place = process->places[MIN(index - process->open.first, LEAF_CAPACITY - 1)];
    return ((double)(int64_t)process->open_leaf + (place + 1) / PLACES_PER_LEAF) * LEAF_MASS;
}
