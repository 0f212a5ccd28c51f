/* Keyed random numbers. A key names one purpose of one entity under one seed, so that a change to one part
 * of a scenario leaves every other part's draws as they were. */
#pragma once

#include <gsl/gsl_rng.h>
#include <stdint.h>

typedef uint64_t RandomKey;

/* The n-th 64 random bits of a key (SplitMix64). They also serve as the key of its n-th child. */
static inline uint64_t random_bits(RandomKey key, uint64_t n)
{
    uint64_t bits = key + (n + 1) * 0x9e3779b97f4a7c15U;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31);
}

/* A number strictly between 0 and 1, which rises with the bits. */
static inline double random_uniform_of_bits(uint64_t bits)
{
    return ((double)(int64_t)(bits >> 12) + 0.5) * 0x1p-52;
}

/* The n-th uniform number of a key. */
static inline double random_uniform(RandomKey key, uint64_t n)
{
    return random_uniform_of_bits(random_bits(key, n));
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
