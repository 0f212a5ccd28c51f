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
