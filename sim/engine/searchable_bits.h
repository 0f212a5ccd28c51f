/* A key's random bits by number, as independent and as uniform as those of random_bits, but arranged so that
 * the highest of them can be found without looking at the rest.
 *
 * The numbers are cut into blocks. One draw for each block says where in it the first TOP value lies, which
 * is one in the highest share of 2^-SEARCHABLE_TOP_BITS, and as a rule says that there is none. Before that
 * place the bits are kept out of the top, at it they are put there, and after it they fall as they will. */
#pragma once

#include "engine/random.h"

enum { SEARCHABLE_TOP_BITS = 14, SEARCHABLE_BLOCK_BITS = 7 };

#define SEARCHABLE_LEAST_TOP (UINT64_MAX << (64 - SEARCHABLE_TOP_BITS))

/* A block whose draw is no less than this has no top value. */
#define SEARCHABLE_PLAIN_BLOCK ((uint64_t)1 << (64 - SEARCHABLE_TOP_BITS + SEARCHABLE_BLOCK_BITS))

static inline uint64_t searchable_draw_of_block(RandomKey key, uint64_t n)
{
    return random_bits(~key, n >> SEARCHABLE_BLOCK_BITS);
}

/* This is searchable_bits without its short cut. */
uint64_t searchable_bits_near_top(RandomKey key, uint64_t n);

static inline uint64_t searchable_bits(RandomKey key, uint64_t n)
{
    const uint64_t bits = random_bits(key, n);
    if (__builtin_expect(
            bits < SEARCHABLE_LEAST_TOP && searchable_draw_of_block(key, n) >= SEARCHABLE_PLAIN_BLOCK, 1))
        return bits;
    return searchable_bits_near_top(key, n);
}

/* The first n from `from` up to `end` whose searchable_bits are in the highest `share` of all, or else `end`.
 * For a share that is wider than the top it looks at every number. */
uint64_t searchable_first_in_share(RandomKey key, uint64_t from, uint64_t end, double share);
