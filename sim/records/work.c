#include "records/work.h"

#include "engine/assertion.h"

#include <glib.h>
#include <math.h>

enum { KEY_ORDINARY, KEY_SLOW_PLACES, KEY_SLOW_LENGTHS, KEY_SUMS, KEY_FAILING_PLACES };

Work work_begin(const WorkModel *model, RandomKey partition_key, int attempt, const PoisonRecord *poison,
                int poison_count)
{
    const RandomKey key = random_bits(partition_key, (uint64_t)attempt);
    return (Work){.model = model,
                  .ordinary_key = random_bits(key, KEY_ORDINARY),
                  .key = key,
                  .poison = poison,
                  .poison_count = poison_count};
}

/* The next of the records that `key` picks, each with the chance `share`. Offsets are cut into blocks that
 * hold about one of them each, so that a search can start anywhere. Within a block the gaps are geometric. */
static int64_t next_picked(RandomKey key, double share, int64_t from)
{
    if (share <= 0)
        return INT64_MAX;
    if (share >= 1)
        return from;
    const int64_t block_size = (int64_t)ceil(1 / share);
    for (int64_t block = from / block_size;; block++) {
        RandomStream gaps = {.key = random_bits(key, (uint64_t)block)};
        for (int64_t place = -1;;) {
            place += 1 + (int64_t)(log(random_next_uniform(&gaps)) / log1p(-share));
            if (place >= block_size)
                break;
            if (block * block_size + place >= from)
                return block * block_size + place;
        }
    }
}

static const PoisonRecord *next_poison(const Work *work, int64_t from)
{
    for (int i = 0; i < work->poison_count; i++)
        if (work->poison[i].offset >= from)
            return &work->poison[i];
    return NULL;
}

void work_find_ordinary_run(Work *work, int64_t from)
{
    const PoisonRecord *poison = next_poison(work, from);
    const int64_t slow = next_picked(random_bits(work->key, KEY_SLOW_PLACES), work->model->slow_share, from);
    work->ordinary_run = (OffsetRange){from, poison != NULL ? MIN(poison->offset, slow) : slow};
}

int64_t work_next_failing(Work *work, double share, OffsetRange range)
{
    if (share <= 0)
        return range.end;
    if (range.first < work->sound_run.first || range.first >= work->sound_run.end)
        work->sound_run = (OffsetRange){
            range.first, next_picked(random_bits(work->key, KEY_FAILING_PLACES), share, range.first)};
    return MIN(work->sound_run.end, range.end);
}

const PoisonRecord *work_poison_at(const Work *work, int64_t offset)
{
    const PoisonRecord *poison = next_poison(work, offset);
    return poison != NULL && poison->offset == offset ? poison : NULL;
}

/* A draw rises with its random bits, so the bits alone tell whether it is in the tail. */
int64_t work_next_in_tail(const Work *work, OffsetRange range, double share)
{
    if (!work_may_have_long_tail(&work->model->ordinary))
        return range.end;
    return (int64_t)searchable_first_in_share(work->ordinary_key, (uint64_t)range.first,
                                              (uint64_t)MAX(range.first, range.end), share);
}

Micros work_of_record(Work *work, int64_t offset)
{
    if (work_next_unusual(work, (OffsetRange){offset, offset + 1}) > offset)
        return work_of_ordinary_record(work, offset);
    const PoisonRecord *poison = work_poison_at(work, offset);
    if (poison != NULL)
        return poison->takes != POISON_TAKES_USUAL ? poison->takes : work_of_ordinary_record(work, offset);
    return distribution_draw(&work->model->slow, random_bits(work->key, KEY_SLOW_LENGTHS), (uint64_t)offset);
}

Micros work_of_ordinary_range(const Work *work, OffsetRange range)
{
    RUN_ASSERT(range.first <= range.end);
    RandomKey key = random_bits(random_bits(work->key, KEY_SUMS), (uint64_t)range.first);
    return distribution_draw_sum(&work->model->ordinary, key, range.end - range.first);
}
