#include "scenario/application/retry.h"

#include "scenario/scenario_limits.h"

/* These follow the order of their keys' words. */
enum { WAIT_SLEEP, WAIT_PAUSE, WAIT_INLINE };
enum { EXHAUSTED_SKIP, EXHAUSTED_STOP, EXHAUSTED_RETHROW };

int64_t read_count_or_endless(const Node *node)
{
    if (!g_ascii_isalpha(node_text(node, "")[0]))
        return node_integer(node);
    node_choice(node);
    return INT64_MAX;
}

void read_retry(const Node *entry, ConsumerSpec *spec)
{
    const Node node = node_member(entry, "retry");
    const Node share = node_member(entry, "failure_share");
    const bool is_sink_task = spec->framework.kind == FRAMEWORK_CONNECT;
    RetrySpec *retry = &spec->retry;
    spec->failure_share = node_number(&share);
    if (spec->failure_share > 0 && spec->failure_share < 1 / LIMIT_RECORDS)
        node_refuse(&share, "it is too small; the least above 0 is %g", 1 / LIMIT_RECORDS);
    node_is_object(&node, RETRY_FIELDS);
    retry->attempts = is_sink_task && !node_present(MEMBER(&node, "attempts"))
                          ? ATTEMPTS_UNLIMITED
                          : read_count_or_endless(MEMBER(&node, "attempts"));
    retry->backoff = node_duration(MEMBER(&node, "backoff"));
    retry->multiplier = node_number(MEMBER(&node, "multiplier"));
    retry->max_backoff = node_duration(MEMBER(&node, "max_backoff"));
    const int wait =
        node_choice_among(MEMBER(&node, "wait"), is_sink_task ? WAIT_PAUSE : WAIT_SLEEP, RETRY_WAITS);
    const int exhausted = node_choice(MEMBER(&node, "exhausted"));
    retry->pauses = wait == WAIT_PAUSE;
    retry->is_inline = wait == WAIT_INLINE;
    retry->stops = exhausted == EXHAUSTED_STOP;
    retry->rethrows = exhausted == EXHAUSTED_RETHROW;
    if (retry->rethrows && (spec->framework.kind != FRAMEWORK_SPRING || !retry->is_inline))
        node_refuse_clash(MEMBER(&node, "exhausted"),
                          retry->is_inline ? MEMBER(entry, "framework") : MEMBER(&node, "wait"),
                          "\"rethrow\" needs \"framework\": \"spring\" and \"wait\": \"inline\"");
    if (retry->pauses && !framework_can_pause_in_backoff(&spec->framework))
        node_refuse_clash(MEMBER(&node, "wait"), MEMBER(entry, "framework"),
                          "%s always sleeps in a back-off; pausing came with spring-2.9",
                          framework_release_name(&spec->framework).text);
    if (retry->multiplier > 1 && retry->backoff == 0)
        node_warn(MEMBER(&node, "multiplier"), "it has no effect, as \"backoff\" is 0");
    if (retry->stops && retry->attempts == ATTEMPTS_UNLIMITED)
        node_warn(MEMBER(&node, "exhausted"), "it has no effect, as the attempts are unlimited");
}
