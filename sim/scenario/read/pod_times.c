#include "scenario/read/pod_times.h"

#include "scenario/read/distribution.h"

Micros read_duration_within(const Node *node, Micros least, Micros greatest)
{
    const Micros length = node_duration(node);
    if (length < least || length > greatest)
        node_refuse(node, "it must be from %s to %s, not %s (a bare number is milliseconds)",
                    units_exact(least).text, units_exact(greatest).text, units_exact(length).text);
    return length;
}

/* Kubernetes and KEDA count these in seconds, so a number that is copied from there is a thousand times
 * off. */
static void warn_of_bare_numbers(const Node *object, const char *const *keys)
{
    for (; *keys != NULL; keys++) {
        const Node node = node_member(object, *keys);
        const double number = node_present(&node) ? cJSON_GetNumberValue(node.json) : 0;
        if (number > 0 && number < 1000)
            node_warn(&node, "a bare number is milliseconds; for seconds write \"%gs\"", number);
    }
}

PodTimes read_pod_times(const Node *node)
{
    warn_of_bare_numbers(node,
                         (const char *const[]){"startup", "ready", "earliest_ready", "grace", "cooldown",
                                               "scale_up_window", "scale_down_window", NULL});
    const bool kills = node_choice(MEMBER(node, "shutdown"));
    const Micros grace = node_duration(MEMBER(node, "grace"));
    PodTimes times = {.startup = read_distribution(MEMBER(node, "startup")), .grace = kills ? 0 : grace};
    times.ready = node_duration(MEMBER(node, "ready"));
    times.lacks_probe = !node_flag(MEMBER(node, "readiness_probe"));
    times.earliest_ready = node_duration(MEMBER(node, "earliest_ready"));
    return times;
}
