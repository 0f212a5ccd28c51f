#include "diagnose/phrases/sieve.h"

#include <stdint.h>
#include <string.h>

enum { STRIDE = 4, GRAM_BYTES = SHORTEST_SIGN - STRIDE + 1, FILTER_BITS = 18, CHAIN_BITS = 12 };

/* One of the places of a sign. */
typedef struct SieveGram {
    const char *sign;
    size_t length;
    size_t offset;
    int number;
    guint next; /* in its chain, from 1 */
} SieveGram;

struct Sieve {
    uint8_t filter[1 << (FILTER_BITS - 3)];
    guint chains[1 << CHAIN_BITS];
    GArray *grams;
    GStringChunk *signs;
};

static inline uint32_t hash_gram(const char *text)
{
    uint32_t head = 0;
    memcpy(&head, text, sizeof head);
    const uint64_t gram = (uint64_t)head << 8 | (uint8_t)text[sizeof head];
    return (uint32_t)(gram * UINT64_C(0x9e3779b97f4a7c15) >> (64 - FILTER_BITS));
}

Sieve *sieve_new(void)
{
    Sieve *sieve = g_new0(Sieve, 1);
    sieve->grams = g_array_new(FALSE, FALSE, sizeof(SieveGram));
    sieve->signs = g_string_chunk_new(4096);
    return sieve;
}

void sieve_free(Sieve *sieve)
{
    g_array_unref(sieve->grams);
    g_string_chunk_free(sieve->signs);
    g_free(sieve);
}

void sieve_add(Sieve *sieve, const char *sign, size_t length, int number)
{
    g_assert(length >= SHORTEST_SIGN);
    const char *copy = g_string_chunk_insert_len(sieve->signs, sign, (gssize)length);
    for (size_t offset = 0; offset < STRIDE; offset++) {
        const uint32_t hash = hash_gram(copy + offset);
        guint *chain = &sieve->chains[hash % G_N_ELEMENTS(sieve->chains)];
        g_array_append_vals(sieve->grams, &(SieveGram){copy, length, offset, number, *chain}, 1);
        *chain = sieve->grams->len;
        sieve->filter[hash / 8] |= (uint8_t)(1U << hash % 8);
    }
}

static void try_signs(const Sieve *sieve, const char *text, size_t length, size_t place, GArray *numbers)
{
    for (guint next = sieve->chains[hash_gram(text + place) % G_N_ELEMENTS(sieve->chains)]; next != 0;) {
        const SieveGram *gram = &g_array_index(sieve->grams, SieveGram, next - 1);
        next = gram->next;
        const size_t end = place - gram->offset + gram->length;
        bool is_new = place >= gram->offset && end <= length &&
                      text[end - 1] == gram->sign[gram->length - 1] &&
                      memcmp(text + place - gram->offset, gram->sign, gram->length) == 0;
        for (guint i = 0; is_new && i < numbers->len; i++)
            is_new = g_array_index(numbers, int, i) != gram->number;
        if (is_new)
            g_array_append_vals(numbers, &gram->number, 1);
    }
}

void sieve_search(const Sieve *sieve, const char *text, size_t length, GArray *numbers)
{
    for (size_t place = 0; place + GRAM_BYTES <= length; place += STRIDE) {
        const uint32_t hash = hash_gram(text + place);
        if (G_UNLIKELY((sieve->filter[hash / 8] >> hash % 8 & 1) != 0))
            try_signs(sieve, text, length, place, numbers);
    }
}
