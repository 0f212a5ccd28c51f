#include "study/sizing_rule.h"

#include "scenario/in_force.h"
#include "scenario/work_estimate.h"

#include <math.h>

static SizingRule sizing_rule_of_spec(const ConsumerSpec *spec)
{
    return (SizingRule){.applies = spec_has_poll_limit(spec) && estimate_record_work_us(spec) > 0,
                        .records = (double)spec->settings.max_poll_records,
                        .work_s = (estimate_batch_us(spec, 1) - spec->batch_cost.mean_us) / SECOND,
                        .limit_s = micros_to_seconds(spec_poll_limit(spec)),
                        .limit_name = spec_poll_limit_key(spec),
                        .family = spec->release.family};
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
