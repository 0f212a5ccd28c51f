/* Keyed random numbers. A key names one purpose of one entity under one seed, so that a change to one part
 * of a scenario leaves every other part's draws as they were. */
#pragma once

#include <gsl/gsl_rng.h>
#include <stdint.h>

typedef uint64_t RandomKey;

/* All of random_bits but its last step, which leaves the top 31 bits as they are. */
static inline uint64_t random_rough_bits(RandomKey key, uint64_t n)
{
    uint64_t bits = key + (n + 1) * 0x9e3779b97f4a7c15U;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    return (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
}

/* The n-th 64 random bits of a key (SplitMix64). They also serve as the key of its n-th child. */
static inline uint64_t random_bits(RandomKey key, uint64_t n)
{
    const uint64_t bits = random_rough_bits(key, n);
    return bits ^ (bits >> 31);
}

/* The first n from `from` up to `end` whose random_bits exceed `bound`, or else `end`. */
uint64_t random_first_above(RandomKey key, uint64_t from, uint64_t end, uint64_t bound);

/* The n-th uniform number of a key, strictly between 0 and 1. */
static inline double random_uniform(RandomKey key, uint64_t n)
{
    return ((double)(int64_t)(random_bits(key, n) >> 12) + 0.5) * 0x1p-52;
}

/* The key of one purpose of one entity, such as the "pods" of "app-0". Both texts are part of every
 * result, and must never be reworded. */
RandomKey random_key(uint64_t seed, const char *entity, const char *purpose);

/* A key's numbers one after another. */
typedef struct RandomStream {
    RandomKey key;
    uint64_t drawn;
} RandomStream;

static inline uint64_t random_next_bits(RandomStream *stream)
{
    return random_bits(stream->key, stream->drawn++);
}

static inline double random_next_uniform(RandomStream *stream)
{
    return random_uniform(stream->key, stream->drawn++);
}

/* A view of `stream` for GSL's samplers, whose own generators cut seeds to 32 bits. */
gsl_rng random_as_gsl(RandomStream *stream);
