#include "study/sizing_rule.h"

#include "scenario/in_force.h"
#include "study/outcome.h"

#include <math.h>

static SizingRule sizing_rule_of_spec(const ConsumerSpec *spec)
{
    return (SizingRule){.applies = spec->workers == 0 && mean_work_us(spec) > 0,
                        .records = (double)spec->settings.max_poll_records,
                        .work_s = mean_work_us(spec) / SECOND,
                        .limit_s = micros_to_seconds(spec_poll_limit(spec)),
                        .limit_name = spec_poll_limit_key(spec)};
}

SizingRule sizing_rule_of(const Scenario *scenario)
{
    SizingRule worst = {0};
    for (int i = 0; i < scenario->entry_count; i++) {
        const SizingRule rule = sizing_rule_of_spec(scenario->entries[i].spec);
        if (rule.applies &&
            (!worst.applies || sizing_rule_batch_share(&rule) > sizing_rule_batch_share(&worst)))
            worst = rule;
    }
    return worst;
}

double sizing_rule_batch_share(const SizingRule *rule)
{
    return rule->applies ? rule->records * rule->work_s / rule->limit_s : (double)NAN;
}

BusyThreads sizing_rule_busy_threads(const Scenario *scenario, const EntrySpec *entry)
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
