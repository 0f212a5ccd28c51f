/* A run must find the billionth point without drawing those before it, so the points are defined from the
 * top down. Given how many points of a Poisson process lie in a span, each lies in the lower half with
 * chance 1/2. The whole axis gets a keyed count. A keyed binomial draw divides that count between the two
 * halves, and so on down a binary tree, to leaves that expect 16 points. Within a leaf the points lie at
 * keyed uniform places. Only the path to the leaf that was last read is kept, and the next look-up climbs
 * no higher than it must.
 *
 * What always holds:
 * - A node's points are a range of indexes, and its two children divide that range without gap or overlap.
 *   So a count never falls as the mass rises.
 * - Every draw is keyed by its node's height and index alone. So the path and the open leaf are only
 *   caches, and the order of look-ups changes no answer.
 * - Both directions read the same places: poisson_count(m) > i exactly when poisson_mass(i) <= m. */
#include "records/poisson.h"

#include "engine/assertion.h"
#include "engine/prefetch.h"

#include <glib.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>

enum {
    LEAF_MASS = 16,
    LEAF_CAPACITY = 72, /* one leaf in 1e25 has more points, and the surplus shares the last place */
    ROOT_HEIGHT = 40,
    USUAL_LEAF = 24, /* few leaves hold more, so loops of this length are predictable */
    USUAL_CLIMB = 8, /* levels of the path that a look-up reads */
    PLACE_BITS = 15,
    PLACES_PER_DRAW = 4,
};

#define PLACES_PER_LEAF ((double)(1 << PLACE_BITS))

/* The points of one node of the tree are those from index `first` up to but not including `end`. */
typedef struct PointRange {
    int64_t first;
    int64_t end;
} PointRange;

struct PoissonProcess {
    RandomKey key;
    int height;                    /* of the lowest node that covers the reach */
    uint64_t path_leaf;            /* the leaf that `path` leads to */
    uint64_t open_leaf;            /* the leaf whose points are in `places` */
    PointRange open;               /* that leaf's points; empty when no leaf is open */
    int16_t places[LEAF_CAPACITY]; /* sorted */
    PointRange path[];             /* by height */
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

/* A nearly normal number: 52 of the bits make a binomial, and the other 12 make it smooth. GSL's samplers
 * would take most of a run's time. */
static inline double standard_normal(uint64_t bits)
{
    const int in_8192ths = (count_ones(bits >> 12) * 4096 + (int)(bits & 0xfff)) * 2 + 1 - 53 * 4096;
    return in_8192ths * (0x1p-13 * 0.27646638); /* 1 / sqrt(52 / 4 + 1 / 12) */
}

/* What a split needs to know of the count that is expected at its height. */
typedef struct TreeLevel {
    double quarter_over_root;
    double less_a_third;
} TreeLevel;

#define LEVEL(height)                                                                                        \
    {                                                                                                        \
        ((height) % 2 == 0 ? 0.0625 : 0.04419417382415922) / (double)(1 << (height) / 2),                    \
            (double)((int64_t)LEAF_MASS << (height)) - 1.0 / 3                                               \
    }
#define FOUR_LEVELS(from) LEVEL(from), LEVEL((from) + 1), LEVEL((from) + 2), LEVEL((from) + 3)

static const TreeLevel LEVELS[ROOT_HEIGHT + 1] = {
    FOUR_LEVELS(0),  FOUR_LEVELS(4),  FOUR_LEVELS(8),  FOUR_LEVELS(12), FOUR_LEVELS(16),   FOUR_LEVELS(20),
    FOUR_LEVELS(24), FOUR_LEVELS(28), FOUR_LEVELS(32), FOUR_LEVELS(36), LEVEL(ROOT_HEIGHT)};

/* The deviation is sqrt(count) / 2, less what rounding adds. Its tangent at the expected count is as good,
 * and keeps a square root out of the chain from one level to the next. */
static inline int64_t split_many(RandomKey key, int64_t count, int height)
{
    const double slope = standard_normal(key) * LEVELS[height].quarter_over_root;
    const int64_t lower =
        (int64_t)((double)count * (0.5 + slope) + (0.5 + slope * LEVELS[height].less_a_third));
    return G_LIKELY((uint64_t)lower <= (uint64_t)count) ? lower : lower < 0 ? 0 : count;
}

/* How many of `count` points fall in the lower half. */
static inline int64_t split(RandomKey key, int64_t count, int height)
{
    return height == 1 && count < 64 ? count_ones(key & (((uint64_t)1 << count) - 1))
                                     : split_many(key, count, height);
}

static inline int64_t middle_of(const PoissonProcess *process, PointRange node, int height, uint64_t index)
{
    return node.first + split(node_key(process, height, index), node.end - node.first, height);
}

/* Which half it is cannot be predicted, so this has no branch. */
static inline PointRange half_of(PointRange node, int64_t lower, uint64_t is_upper)
{
    const int64_t mask = -(int64_t)is_upper;
    return (PointRange){node.first + (lower & mask), node.end - ((node.end - node.first - lower) & ~mask)};
}

static void descend_to_leaf(PoissonProcess *process, uint64_t leaf, int height)
{
    PointRange node = process->path[height];
    process->path_leaf = leaf;
    for (; height > 1; height--) {
        const uint64_t child = leaf >> (height - 1);
        const int64_t lower = split_many(node_key(process, height, child / 2), node.end - node.first, height);
        process->path[height - 1] = node = half_of(node, lower, child % 2);
    }
    if (height == 1)
        process->path[0] = half_of(node, middle_of(process, node, 1, leaf / 2) - node.first, leaf % 2);
}

static void descend_to_point(PoissonProcess *process, int64_t point)
{
    int height = 0;
    while (point < process->path[height].first || point >= process->path[height].end)
        height++;
    uint64_t index = process->path_leaf >> height;
    for (; height > 0; height--) {
        PointRange node = process->path[height];
        int64_t middle = middle_of(process, node, height, index);
        bool upper = point >= middle;
        process->path[height - 1] = (PointRange){upper ? middle : node.first, upper ? node.end : middle};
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

/* Sorts by counting smaller elements, which has no branch to mispredict and runs on vector units. Equal
 * places get one rank, and the gap that they leave is filled from below. */
__attribute__((always_inline)) static inline void sort_places(const int16_t *drawn, int count, int width,
                                                              int16_t *sorted)
{
    int16_t ranks[LEAF_CAPACITY] = {0};
    for (int other = 0; other < count; other++)
        for (int i = 0; i < width; i++)
            ranks[i] = (int16_t)(ranks[i] + (drawn[other] < drawn[i]));
    memset(sorted, 0, (size_t)width * sizeof *sorted);
    int16_t highest = 0;
    for (int i = 0; i < count; i++)
        sorted[ranks[i]] = drawn[i];
    for (int i = 0; i < width; i++)
        sorted[i] = highest = MAX(highest, sorted[i]);
}

static void open_leaf(PoissonProcess *process)
{
    int16_t drawn[LEAF_CAPACITY];
    const int count = draw_places(process, drawn);
    if (count <= USUAL_LEAF)
        sort_places(drawn, count, USUAL_LEAF, process->places);
    else
        sort_places(drawn, count, count, process->places);
    process->open_leaf = process->path_leaf;
    process->open = process->path[0];
}

PoissonProcess *poisson_new(RandomKey key, double reach)
{
    RUN_ASSERT(reach >= 0 && reach < POISSON_MAX_MASS);
    int height = 0;
    while (height < ROOT_HEIGHT && ldexp(LEAF_MASS, height) <= reach)
        height++;
    PoissonProcess *process = g_malloc0(sizeof *process + (size_t)(height + 1) * sizeof(PointRange));
    process->key = key;
    process->height = height;
    process->open_leaf = UINT64_MAX;
    PointRange node = {0, (int64_t)(POISSON_MAX_MASS + standard_normal(key) * sqrt(POISSON_MAX_MASS))};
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
    prefetch_object(process, sizeof *process + USUAL_CLIMB * sizeof(PointRange));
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
    RUN_ASSERT(mass >= 0 && leaf >> process->height == 0);
    if (leaf != process->path_leaf)
        descend_to_leaf(process, leaf, 64 - __builtin_clzll(leaf ^ process->path_leaf));
    int16_t places[LEAF_CAPACITY];
    const int count = draw_places(process, places);
    return process->path[0].first + count_below(places, count, limit);
}

static inline double mass_of_place(double leaf, int place)
{
    return (leaf + (place + 1) / PLACES_PER_LEAF) * LEAF_MASS;
}

double poisson_mass(PoissonProcess *process, int64_t index)
{
    if (index < process->open.first || index >= process->open.end) {
        if (index >= process->path[process->height].end)
            return HUGE_VAL;
        RUN_ASSERT(index >= 0);
        descend_to_point(process, index);
        open_leaf(process);
    }
    return mass_of_place((double)(int64_t)process->open_leaf,
                         process->places[MIN(index - process->open.first, LEAF_CAPACITY - 1)]);
}

void poisson_masses(PoissonProcess *process, int64_t first, int count, double *masses)
{
    for (int done = 0; done < count;) {
        masses[done] = poisson_mass(process, first + done);
        done++;
        /* That has opened a leaf, unless the point is past the reach. */
        const int64_t next = first + done - process->open.first;
        const int64_t in_leaf = MIN(process->open.end - process->open.first, LEAF_CAPACITY);
        const int more = next > 0 ? (int)CLAMP(in_leaf - next, 0, count - done) : 0;
        const double leaf = (double)(int64_t)process->open_leaf;
        for (int i = 0; i < more; i++)
            masses[done + i] = mass_of_place(leaf, process->places[next + i]);
        done += more;
    }
}
