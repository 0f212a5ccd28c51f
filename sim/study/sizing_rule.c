#include "study/sizing_rule.h"

#include "scenario/in_force.h"
#include "study/outcome.h"

#include <math.h>

static Thumb thumb_of_spec(const ConsumerSpec *spec)
{
    return (Thumb){.applies = spec->workers == 0 && mean_work_us(spec) > 0,
                   .records = (double)spec->settings.max_poll_records,
                   .work_s = mean_work_us(spec) / SECOND,
                   .limit_s = micros_to_seconds(spec_poll_limit(spec)),
                   .limit_name = spec_poll_limit_key(spec)};
}

Thumb thumb_of(const Scenario *scenario)
{
    Thumb worst = {0};
    for (int i = 0; i < scenario->entry_count; i++) {
        const Thumb thumb = thumb_of_spec(scenario->entries[i].spec);
        if (thumb.applies && (!worst.applies || thumb_batch_share(&thumb) > thumb_batch_share(&worst)))
            worst = thumb;
    }
    return worst;
}

double thumb_batch_share(const Thumb *thumb)
{
    return thumb->applies ? thumb->records * thumb->work_s / thumb->limit_s : (double)NAN;
}

BusyThreads thumb_busy_threads(const Scenario *scenario, const EntrySpec *entry)
{
    const double work_s = mean_work_us(entry->spec) / SECOND;
    BusyThreads busy = {0};
    for (int i = 0; i < entry->spec->topics.count; i++) {
        const Traffic *traffic = &scenario->topics[entry->spec->topics.topics[i]].traffic;
        const double peak = work_s * (traffic_varies(traffic) ? curve_peak(&traffic->curve) : traffic->rate);
        busy.mean +=
            work_s * traffic_mass(traffic, scenario->duration) / micros_to_seconds(scenario->duration);
        busy.peak += peak;
        busy.varies |= traffic_varies(traffic);
        if (traffic_is_weighted(traffic))
            busy.hottest = fmax(busy.hottest, peak * traffic_greatest_share(traffic));
    }
    return busy;
}
