/* Fixes that several findings offer. Each adds nothing where an operator would not take it. */
#include "scenario/work_estimate.h"
#include "study/check/internal.h"

/* With a longer one, a hung member holds its partitions, and every rebalance, for hours. */
#define LONGEST_SOUND_POLL_LIMIT HOUR

const char *batch_key(const ConsumerSpec *spec)
{
    return spec->behaviour.fetches_in_background ? "batch" : "max.poll.records";
}

int64_t round_down_plainly(double number)
{
    const double grain = pow(10, floor(log10(fmax(number, 1))));
    return (int64_t)(grain * (number >= 5 * grain ? 5 : number >= 2 * grain ? 2 : 1));
}

void case_edit_batch(Case *item, int remedy, const Subject *subject, double share)
{
    const int64_t batch = estimate_full_batch(subject->audit->bench->calm, subject->spec);
    if (batch > 1 && share < 1)
        case_edit_number(item, remedy, subject, batch_key(subject->spec),
                         round_down_plainly(share * (double)batch));
}

void case_edit_poll_limit(Case *item, int remedy, const Subject *subject, double length_us)
{
    if (length_us > (double)LONGEST_SOUND_POLL_LIMIT || length_us <= (double)spec_poll_limit(subject->spec))
        return;
    const Micros limit = micros_align_up(micros_round(length_us), 0, MINUTE);
    if (!subject->spec->behaviour.has_heartbeat_thread) {
        case_edit_session(item, remedy, subject, limit);
        return;
    }
    case_edit_number(item, remedy, subject, "max.poll.interval.ms", limit / MILLISECOND);
    if (subject->spec->behaviour.request_timeout_bounds_join && subject->settings->request_timeout <= limit)
        case_edit_number(item, remedy, subject, "request.timeout.ms", (limit + 5 * SECOND) / MILLISECOND);
}

bool subject_states(const Subject *subject, const char *key)
{
    g_autofree char *place = subject_place(subject, key);
    return place_value(subject->audit->bench->document->json, place) != NULL;
}

void case_edit_safe_commits(Case *item, int remedy, const Subject *subject)
{
    if (!subject->settings->auto_commit || !subject->settings->auto_offset_store)
        return;
    if (subject->spec->behaviour.auto_commits_outside_poll) {
        case_edit(item, remedy, subject, "enable.auto.offset.store", "false");
        return;
    }
    case_edit(item, remedy, subject, "enable.auto.commit", "false");
    if (subject_states(subject, "commit"))
        case_edit(item, remedy, subject, "commit", "sync");
}

void case_edit_worker(Case *item, int remedy, const Subject *subject)
{
    if (subject->spec->workers > 0)
        return;
    case_edit(item, remedy, subject, "workers", "1");
    case_edit_safe_commits(item, remedy, subject);
    case_remark(item, remedy,
                "That is a change to your code: another thread processes the records, while the loop polls "
                "on, pauses its partitions when many wait, and commits only what is finished.");
}

void case_edit_upgrade(Case *item, int remedy, const Subject *subject)
{
    const Release newer = release_served_by_all(subject->spec->release);
    if (newer != subject->spec->release)
        case_edit(item, remedy, subject, "client", release_name(newer).text);
}

/* librdkafka's assignor never had the flaws that Java's had. It is sound once it reads generations. */
bool subject_has_cooperative_bugs(const Subject *subject)
{
    const ClientBehaviour *behaviour = &subject->spec->behaviour;
    return behaviour->has_main_thread
               ? !behaviour->assignor.reads_subscription_generation
               : !behaviour->assignor.voids_double_claims || behaviour->assignor.ignores_older_generations;
}

const char *steps_to_cooperative(const Subject *subject)
{
    if (subject->spec->behaviour.has_main_thread)
        return "Stop the whole group for that: librdkafka cannot list eager and cooperative assignors "
               "together.";
    return assignor_list_has(&subject->settings->assignors, ASSIGNOR_COOPERATIVE_STICKY)
               ? NULL
               : "That takes two rolling restarts: first add it to the end of the list.";
}

void case_edit_cooperative(Case *item, int remedy, const Subject *subject)
{
    if (subject_has_cooperative_bugs(subject) || subject->settings->instance_id != NULL ||
        subject->settings->group_protocol != PROTOCOL_CLASSIC ||
        assignor_list_is_cooperative(&subject->settings->assignors))
        return;
    case_edit(item, remedy, subject, STRATEGY,
              assignor_name(ASSIGNOR_COOPERATIVE_STICKY, subject->spec->release));
    case_remark(item, remedy, steps_to_cooperative(subject));
}

void case_edit_consumer_protocol(Case *item, int remedy, const Subject *subject)
{
    static const char *const classic_keys[] = {STRATEGY, "session.timeout.ms", "heartbeat.interval.ms"};
    if (subject->settings->group_protocol != PROTOCOL_CLASSIC ||
        !subject->spec->behaviour.has_consumer_protocol ||
        !subject->scenario->cluster.behaviour.has_consumer_protocol || subject->settings->instance_id != NULL)
        return;
    case_edit(item, remedy, subject, "group.protocol", "consumer");
    for (size_t i = 0; i < G_N_ELEMENTS(classic_keys); i++)
        if (subject_states(subject, classic_keys[i]))
            case_edit(item, remedy, subject, classic_keys[i], NULL);
    case_remark(item, remedy, "That needs brokers from 4.0; `rebalsim protocols` gives the steps.");
}
