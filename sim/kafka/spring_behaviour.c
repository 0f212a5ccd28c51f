#include "kafka/spring_behaviour.h"

#include "kafka/behaviour.h"

#define SPRING_FLAG(name) offsetof(SpringBehaviour, name)

static const BehaviourSpan SPRING_BEHAVIOURS[] = {
    {SPRING_FLAG(checks_acks_after_each_record), FROM(3, 1, 0)},
    {SPRING_FLAG(commits_count_when_idle), FROM(3, 1, 0)},
    {SPRING_FLAG(count_time_ignores_time), .from = VERSION(3, 2, 0), .until = VERSION(3, 3, 16)},
    {SPRING_FLAG(count_time_ignores_time), .from = VERSION(4, 0, 0), .until = VERSION(4, 0, 6)},
    {SPRING_FLAG(commits_after_batch_listener), FROM(2, 9, 0)},
    {SPRING_FLAG(handler_survives_failed_commit), FROM(2, 9, 0)},
    {SPRING_FLAG(recounts_on_new_exception), FROM(2, 9, 0)},
    {SPRING_FLAG(retries_kept_commits_on_revoke), .from = VERSION(2, 9, 4), .until = VERSION(3, 0, 0)},
    {SPRING_FLAG(retries_kept_commits_on_revoke), FROM(3, 0, 1)},
    {SPRING_FLAG(has_immediate_stop), .from = VERSION(2, 5, 11), .until = VERSION(2, 6, 0)},
    {SPRING_FLAG(has_immediate_stop), FROM(2, 6, 5)},
    {SPRING_FLAG(polls_briefly_while_paused), .from = VERSION(2, 9, 7), .until = VERSION(3, 0, 0)},
    {SPRING_FLAG(polls_briefly_while_paused), FROM(3, 0, 4)},
    {SPRING_FLAG(stops_for_unreleased_id), .from = VERSION(4, 0, 9), .until = VERSION(4, 1, 0)},
    {SPRING_FLAG(stops_for_unreleased_id), FROM(4, 1, 2)},
    {SPRING_FLAG(sleeps_in_steps), FROM(2, 7, 0)},
    {SPRING_FLAG(skips_sleep_of_zero), .from = VERSION(4, 0, 9), .until = VERSION(4, 1, 0)},
    {SPRING_FLAG(skips_sleep_of_zero), FROM(4, 1, 2)},
    {SPRING_FLAG(seeks_failed_batch), BEFORE(2, 8, 0)},
    {SPRING_FLAG(polls_after_batch_backoff), .from = VERSION(2, 9, 5), .until = VERSION(3, 0, 0)},
    {SPRING_FLAG(polls_after_batch_backoff), FROM(3, 0, 2)},
    {SPRING_FLAG(polls_during_batch_backoff), .from = VERSION(3, 2, 9), .until = VERSION(3, 3, 0)},
    {SPRING_FLAG(polls_during_batch_backoff), FROM(3, 3, 6)},
    {0},
};

SpringBehaviour spring_behaviour(const FrameworkSpec *framework)
{
    SpringBehaviour behaviour = {0};
    const Release release = {.version = VERSION(framework->major, framework->minor, framework->patch)};
    behaviour_raise_flags(SPRING_BEHAVIOURS, release, &behaviour);
    return behaviour;
}
