#include "records/poisson.h"

#include "engine/prefetch.h"

#include <glib.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>

enum {
    LEAF_MASS = 16,
    LEAF_CAPACITY = 72, /* a leaf holds more once in 1e25 */
    ROOT_HEIGHT = 40,
    USUAL_LEAF = 24, /* few hold more, so loops of this length are predictable */
    USUAL_CLIMB = 8, /* levels of the path that a look-up reads */
    PLACE_BITS = 15,
    PLACES_PER_DRAW = 4,
    GROUP_PARTITIONS = 4,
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
    int16_t places[LEAF_CAPACITY]; /* sorted */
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

/* Nearly normal: a binomial of 52 bits, made smooth by the other 12. GSL's samplers would be most of a run's
 * time. */
static inline double bell(uint64_t bits)
{
    const double smoothing = (double)(int)(bits & 0xfff) * 0x1p-12 + 0x1p-13;
    return (count_ones(bits >> 12) + smoothing - 26.5) * 0.27646638; /* 1 / sqrt(52 / 4 + 1 / 12) */
}

/* 1 / (4 sqrt(expected count)) at heights 0 and 1; it halves with every two more. */
static const double QUARTER_OVER_ROOT[] = {0.0625, 0.04419417382415922};

/* How many of `count` points fall in the lower half. */
static inline int64_t split(RandomKey key, int64_t count, int height)
{
    if (height == 1 && count < 64)
        return count_ones(key & (((uint64_t)1 << count) - 1));
    /* The deviation is sqrt(count) / 2, less what rounding adds. Its tangent at the expected count is as
     * good, and keeps a square root out of the chain from one level to the next. */
    const double expected = (double)((int64_t)LEAF_MASS << height);
    const double slope = bell(key) * QUARTER_OVER_ROOT[height & 1] / (double)((int64_t)1 << (height / 2));
    const int64_t lower = (int64_t)((double)count * (0.5 + slope) + (0.5 + slope * (expected - 1.0 / 3)));
    return CLAMP(lower, 0, count);
}

static int64_t middle_of(const PoissonProcess *process, Node node, int height, uint64_t index)
{
    return node.first + split(node_key(process, height, index), node.end - node.first, height);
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
static inline int draw_places(const PoissonProcess *process, int16_t *places)
{
    const int count = (int)MIN(process->path[0].end - process->path[0].first, LEAF_CAPACITY);
    const RandomKey key = node_key(process, 0, process->path_leaf);
    for (int i = 0; i < USUAL_LEAF || i < count; i += PLACES_PER_DRAW) {
        const uint64_t bits = random_bits(key, (uint64_t)i) & 0x7fff7fff7fff7fffU;
        memcpy(&places[i], &bits, sizeof bits);
    }
    return count;
}

static inline int count_below(const int16_t *places, int count, int16_t limit)
{
    int16_t below = 0;
    for (int16_t i = 0; i < (int16_t)USUAL_LEAF; i++)
        below = (int16_t)(below + ((i < (int16_t)count) & (places[i] < limit)));
    for (int i = USUAL_LEAF; i < count; i++)
        below = (int16_t)(below + (places[i] < limit));
    return below;
}

/* Sorts by counting smaller elements, which has no branch to mispredict and runs on vector units. */
static void open_leaf(PoissonProcess *process)
{
    int16_t drawn[LEAF_CAPACITY];
    int32_t places[LEAF_CAPACITY + GROUP_PARTITIONS];
    const int count = draw_places(process, drawn);
    for (int i = 0; i < count; i++)
        places[i] = drawn[i] << 7 | i; /* no two alike */
    for (int i = count; i < count + GROUP_PARTITIONS; i++)
        places[i] = INT32_MAX;
    for (int i = 0; i < count; i += GROUP_PARTITIONS) {
        int32_t ranks[GROUP_PARTITIONS] = {0};
        for (int other = 0; other < count; other++)
            for (int group_partition = 0; group_partition < GROUP_PARTITIONS; group_partition++)
                ranks[group_partition] += places[other] < places[i + group_partition];
        for (int group_partition = 0; group_partition < GROUP_PARTITIONS && i + group_partition < count;
             group_partition++)
            process->places[ranks[group_partition]] = (int16_t)(places[i + group_partition] >> 7);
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
    Node node = {0, (int64_t)(POISSON_MAX_MASS + bell(key) * sqrt(POISSON_MAX_MASS))};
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

void poisson_prefetch(const PoissonProcess *process)
{
    prefetch_object(process, sizeof *process + USUAL_CLIMB * sizeof(Node));
}

int64_t poisson_count(PoissonProcess *process, double mass)
{
    /* A point lies at the upper edge of its place, so none is at mass 0. */
    const double leaves = mass / LEAF_MASS;
    const uint64_t leaf = (uint64_t)(int64_t)leaves;
    const int16_t limit = (int16_t)((leaves - (double)(int64_t)leaf) * PLACES_PER_LEAF);
    if (leaf == process->open_leaf)
        return process->open.first +
               count_below(process->places, (int)MIN(process->open.end - process->open.first, LEAF_CAPACITY),
                           limit);
    if (leaf != process->path_leaf)
        descend_to_leaf(process, leaf, 64 - __builtin_clzll(leaf ^ process->path_leaf));
    int16_t places[LEAF_CAPACITY];
    const int count = draw_places(process, places);
    return process->path[0].first + count_below(places, count, limit);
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
