#include "study/drills/draft.h"

Scope draft_add_event(DrillDraft *draft, EventKind kind, const char *who, Micros after)
{
    return derive_add_event(draft->document, draft->at + after, kind, who);
}

void draft_set_length(DrillDraft *draft, Scope scope, const char *key, Micros length)
{
    derive_set(draft->document, scope, key, value_of_duration(length));
}

const char *draft_victim(const DrillDraft *draft)
{
    if (draft->options->victim != NULL)
        return draft->options->victim;
    const EntrySpec *entry = drill_largest_entry(draft->scenario);
    return entry->count > 1 ? scenario_replica(draft->scenario, entry, 0)->name : entry->name;
}

void draft_begin_behind(DrillDraft *draft, int64_t records, bool keeps_traffic)
{
    draft->warmup = draft->at = draft->aftermath = 0;
    for (const EntrySpec *entry = NULL; next_starting_entry(draft->scenario, &entry);)
        draft_set_length(draft, in_entry(entry->name), "start", 0);
    for (int i = 0; i < draft->scenario->topic_count; i++) {
        const Scope topic = in_topic(draft->scenario->topics[i].name);
        derive_set(
            draft->document, topic, "backlog",
            value_of_number((double)records * traffic_most_partitions(&draft->scenario->topics[i].traffic)));
        if (!keeps_traffic) {
            derive_unset(draft->document, topic, "rate");
            derive_unset(draft->document, topic, "weights");
        }
    }
}

void draft_leave_callbacks_out(DrillDraft *draft, const EntrySpec *entry)
{
    derive_unset(draft->document, in_entry(entry->name), "on_assigned");
    derive_unset(draft->document, in_entry(entry->name), "on_revoked");
}
