#include "model/app/stretch.h"

#include "model/app/failures.h"
#include "model/fast_forward/sums.h"

int64_t stretch_unfinished_at(const RecordStretch *stretch, Micros time)
{
    int64_t low = stretch->reported;
    int64_t high = stretch->offsets.end;
    while (low < high) {
        int64_t middle = low + (high - low) / 2;
        if (stretch_end_of(stretch, middle) <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool stretch_time_any(RecordStretch *stretch, App *app, Work *attempt, StretchTerms terms)
{
    OffsetRange *offsets = &stretch->offsets;
    offsets->end = work_next_unusual(attempt, *offsets);
    const bool is_slow = offsets->end == offsets->first || app->stall > 0;
    if (G_UNLIKELY(app->spec->failure_share > 0))
        offsets->end = work_next_failing(attempt, app->spec->failure_share, *offsets);
    const bool is_special = offsets->end == offsets->first || app->spec->dependency != NULL;
    if (is_slow || is_special || terms.is_one_record)
        offsets->end = offsets->first + 1;
    const int64_t end_of_sum =
        stretch_size(stretch) >= FEWEST_SUMMED
            ? sums_end_of_records(&app->forward, attempt, (BatchRange){stretch->partition, *offsets})
            : offsets->first;
    stretch->is_sum = end_of_sum - offsets->first >= FEWEST_SUMMED;
    offsets->end = stretch->is_sum ? end_of_sum : MIN(offsets->end, offsets->first + STRETCH_RECORDS);
    stretch->end = stretch->began;
    if (terms.overhead_per_record_us > 0)
        stretch->end += micros_round(terms.overhead_per_record_us * (double)stretch_size(stretch));
    if (G_UNLIKELY(is_special)) {
        const Attempt only =
            attempt_begin(app, attempt, (PartitionOffset){stretch->partition, offsets->first});
        stretch->ends[0] = stretch->end += only.length;
        stretch->doom = only.doom;
        return is_slow;
    }
    if (stretch->is_sum)
        stretch->end += app_time_of_work(app, work_of_ordinary_range(attempt, *offsets));
    for (int i = 0; !stretch->is_sum && i < stretch_size(stretch); i++)
        stretch->ends[i] = stretch->end += app_time_of_work(app, work_of_record(attempt, offsets->first + i));
    return is_slow;
}
