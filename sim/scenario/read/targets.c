#include "scenario/read/targets.h"

void visit_consumer_specs(const Node *root, SpecVisitor visit, void *context)
{
    const Scenario *scenario = root->reader->scenario;
    const Node consumers = node_member(root, "consumers");
    for (Node node = {0}; node_next(&consumers, &node);) {
        const EntrySpec *entry = &scenario->entries[node.index];
        visit(&node, entry->spec, (Target){entry, entry->first_consumer, entry->consumer_count}, context);
    }
    const Node events = node_member(root, "events");
    for (int i = 0; i < scenario->event_count && !node_failed(root); i++) {
        const EventSpec *event = &scenario->events[i];
        const EntrySpec *entry = scenario_process_of(scenario, event->first_consumer)->entry;
        const Node place = {.reader = root->reader, .parent = &events, .index = event->number};
        if (event->has_own_spec)
            visit(MEMBER(&place, "set"), event->spec,
                  (Target){entry, event->first_consumer, event->consumer_count}, context);
    }
}
