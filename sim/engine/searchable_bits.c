#include "engine/searchable_bits.h"

#include <glib.h>
#include <math.h>
#include <stdbool.h>

#define LAST_IN_BLOCK (((uint64_t)1 << SEARCHABLE_BLOCK_BITS) - 1)

/* The number of the first top value in the block of `n`, which is past that block if it has none. */
static uint64_t first_top(RandomKey key, uint64_t n)
{
    const double chance = ldexp((double)(searchable_draw_of_block(key, n) >> 11), -53);
    return (n & ~LAST_IN_BLOCK) + (uint64_t)(log1p(-chance) / log1p(-ldexp(1, -SEARCHABLE_TOP_BITS)));
}

static uint64_t bits_given_first_top(RandomKey key, uint64_t n, uint64_t first)
{
    uint64_t bits = random_bits(key, n);
    while (n < first && bits >= SEARCHABLE_LEAST_TOP)
        bits = random_bits(bits, 0);
    return n == first ? bits | SEARCHABLE_LEAST_TOP : bits;
}

uint64_t searchable_bits_near_top(RandomKey key, uint64_t n)
{
    return bits_given_first_top(key, n, first_top(key, n));
}

uint64_t searchable_first_in_share(RandomKey key, uint64_t from, uint64_t end, double share)
{
    const uint64_t bound = UINT64_MAX - (uint64_t)ldexp(share, 64);
    const bool wants_only_tops = bound >= SEARCHABLE_LEAST_TOP;
    for (uint64_t block_end; from < end; from = block_end) {
        block_end = MIN((from | LAST_IN_BLOCK) + 1, end);
        const bool is_plain = searchable_draw_of_block(key, from) >= SEARCHABLE_PLAIN_BLOCK;
        if (is_plain && wants_only_tops)
            continue;
        const uint64_t first = is_plain ? UINT64_MAX : first_top(key, from);
        /* Only the first top value and the bits in the top differ from their plain draws. */
        for (uint64_t n = wants_only_tops ? MAX(from, first) : from; n < block_end; n++)
            if ((random_bits(key, n) > MIN(bound, SEARCHABLE_LEAST_TOP - 1) || n == first) &&
                bits_given_first_top(key, n, first) > bound)
                return n;
    }
    return end;
}
