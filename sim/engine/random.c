#include "engine/random.h"

static RandomKey absorb(RandomKey key, const char *text)
{
    for (const char *c = text; *c != '\0'; c++)
        key = random_bits(key, (unsigned char)*c);
    return random_bits(key, 0);
}

RandomKey random_key(uint64_t seed, const char *entity, const char *purpose)
{
    return absorb(absorb(random_bits(seed, 0), entity), purpose);
}

uint64_t random_first_above(RandomKey key, uint64_t from, uint64_t end, uint64_t bound)
{
    const uint64_t rough_bound = bound >> 33 << 33;
#pragma GCC unroll 8
    for (; from < end; from++)
        if (__builtin_expect(random_rough_bits(key, from) >= rough_bound, 0) &&
            random_bits(key, from) > bound)
            break;
    return from;
}

static unsigned long next_word(void *stream)
{
    return (unsigned long)(random_next_bits(stream) >> 32);
}

static double next_double(void *stream)
{
    return random_next_uniform(stream);
}

gsl_rng random_as_gsl(RandomStream *stream)
{
    static const gsl_rng_type keyed = {.name = "keyed",
                                       .max = UINT32_MAX,
                                       .size = sizeof(RandomStream),
                                       .get = next_word,
                                       .get_double = next_double};
    return (gsl_rng){.type = &keyed, .state = stream};
}
