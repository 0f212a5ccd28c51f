#include "scenario/application/unplayed.h"

void warn_of_unplayed_keys(const Node *root)
{
    static const char *const keys[] = {"framework", "retry", "failure_share", "calls", NULL};
    const Scenario *scenario = root->reader->scenario;
    const Node consumers = node_member(root, "consumers");
    for (Node entry = {0}; node_next(&consumers, &entry);)
        for (const char *const *key = keys; *key != NULL; key++)
            if (node_present(MEMBER(&entry, *key)))
                node_warn(MEMBER(&entry, *key), "ignored: no loop plays it yet");
    for (int i = 0; i < scenario->event_count; i++)
        if (scenario->events[i].kind == EVENT_FAIL)
            node_warn(MEMBER(root, "events"), "ignored: no loop plays \"fail\" yet");
    for (int i = 0; i < scenario->topic_count; i++)
        for (int j = 0; j < scenario->topics[i].poison_count; j++)
            if (scenario->topics[i].poison[j].fails > 0)
                node_warn(MEMBER(root, "topics"), "ignored: no loop plays a poison record's \"fails\" yet");
}
