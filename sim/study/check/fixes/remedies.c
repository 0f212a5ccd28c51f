#include "study/check/fixes/remedies.h"

#include "kafka/pitfalls.h"
#include "scenario/in_force.h"
#include "scenario/override/derive.h"

/* No fix makes the poll limit longer than this, since a hung member holds its partitions, and every
 * rebalance, for as long. */
#define LONGEST_SOUND_POLL_LIMIT HOUR

/* No fix makes a session longer than this, since a crash goes unnoticed for a whole session. */
#define LONGEST_SOUND_SESSION (15 * MINUTE)

int64_t round_down_plainly(double number)
{
    const double grain = pow(10, floor(log10(fmax(number, 1))));
    return (int64_t)(grain * (number >= 5 * grain ? 5 : number >= 2 * grain ? 2 : 1));
}

void propose_smaller_batch(Proposals *fixes, int rank, const Subject *subject, double share)
{
    const int64_t batch = subject_full_batch(subject);
    if (batch > 1 && share < 1)
        propose_number(fixes, rank, subject, batch_key(subject->spec),
                       round_down_plainly(share * (double)batch));
}

void propose_session(Proposals *fixes, int rank, const Subject *subject, Micros session)
{
    const ClientSettings *settings = subject->settings;
    const Micros grain = session > 5 * SECOND ? 5 * SECOND : SECOND;
    session = micros_align_up(session, 0, grain);
    if (session > LONGEST_SOUND_SESSION)
        return;
    propose_number(fixes, rank, subject, session_key(subject->spec), session / MILLISECOND);
    if (settings->group_protocol == PROTOCOL_CONSUMER) {
        propose_remark(fixes, rank,
                       "The brokers take 45 s to 60 s, unless group.consumer.min.session.timeout.ms "
                       "and its max are changed too.");
        return;
    }
    if (subject->spec->behaviour.request_timeout_bounds_join && settings->request_timeout <= session)
        propose_number(fixes, rank, subject, "request.timeout.ms",
                       (MAX(session, settings->rebalance_timeout) + 5 * SECOND) / MILLISECOND);
    if (3 * settings->heartbeat_interval > session && session < settings->session_timeout)
        propose_number(fixes, rank, subject, "heartbeat.interval.ms",
                       MIN(session / 3, 3 * SECOND) / MILLISECOND);
    if (subject->spec->behaviour.has_heartbeat_thread && settings->max_poll_interval < session &&
        session > settings->session_timeout)
        propose_number(fixes, rank, subject, spec_poll_limit_key(subject->spec), session / MILLISECOND);
    /* Without a heartbeat thread, the session is raised for work that a rebalance has to wait for too. */
    if (!subject->spec->behaviour.has_heartbeat_thread && settings->rebalance_timeout > 0 &&
        settings->rebalance_timeout < session)
        propose_number(fixes, rank, subject, spec_rejoin_limit_key(subject->spec), session / MILLISECOND);
}

void propose_poll_limit(Proposals *fixes, int rank, const Subject *subject, double length_us)
{
    if (length_us > (double)LONGEST_SOUND_POLL_LIMIT || length_us <= (double)spec_poll_limit(subject->spec))
        return;
    const Micros limit = micros_align_up(micros_round(length_us), 0, MINUTE);
    if (!subject->spec->behaviour.has_heartbeat_thread) {
        propose_session(fixes, rank, subject, limit);
        return;
    }
    if (g_str_equal(spec_poll_limit_key(subject->spec), spec_rejoin_limit_key(subject->spec)))
        propose_rejoin_limit(fixes, rank, subject, length_us);
    else
        propose_number(fixes, rank, subject, spec_poll_limit_key(subject->spec), limit / MILLISECOND);
}

void propose_rejoin_limit(Proposals *fixes, int rank, const Subject *subject, double length_us)
{
    if (length_us > (double)LONGEST_SOUND_POLL_LIMIT || length_us <= (double)spec_rejoin_limit(subject->spec))
        return;
    const Micros limit = micros_align_up(micros_round(length_us), 0, MINUTE);
    propose_number(fixes, rank, subject, spec_rejoin_limit_key(subject->spec), limit / MILLISECOND);
    if (subject->spec->behaviour.request_timeout_bounds_join && subject->settings->request_timeout <= limit)
        propose_number(fixes, rank, subject, "request.timeout.ms", (limit + 5 * SECOND) / MILLISECOND);
}

void propose_cure(Proposals *fixes, int rank, const Subject *subject, const Cure *cure)
{
    for (int i = 0; i < MOST_CHANGES_IN_CURE && cure->changes[i].key != NULL; i++) {
        g_autofree char *place = subject_place(subject, cure->changes[i].key);
        g_autoptr(Override) edit = edit_of_suggestion(place, cure->changes[i].value);
        if (cure->changes[i].value != NULL || subject_states(subject, cure->changes[i].key))
            propose_edit(fixes, rank, edit);
    }
    propose_remark(fixes, rank, cure->remark);
}

bool propose_awaiting(Proposals *fixes, int rank, const Subject *subject)
{
    if (!subject->spec->handler_blocks || !behaviour_of_client(subject->spec->release).has_heartbeat_thread)
        return false;
    propose(fixes, rank, subject, "handler", value_of_text("awaits"));
    propose_remark(fixes, rank,
                   "That is a change to your code: await the slow calls, or run them in an executor.");
    return true;
}

void propose_safe_commits(Proposals *fixes, int rank, const Subject *subject)
{
    const Cure *own = &pitfalls_of(subject->spec->release)->early_commit_cure;
    if (subject->spec->commit != COMMIT_AUTO || !subject->settings->auto_offset_store)
        return;
    if (own->changes[0].key != NULL) {
        propose_cure(fixes, rank, subject, own);
        return;
    }
    if (offset_store_key(subject->spec) != NULL) {
        propose(fixes, rank, subject, offset_store_key(subject->spec), value_of_flag(false));
        return;
    }
    propose(fixes, rank, subject, "enable.auto.commit", value_of_flag(false));
    if (subject_states(subject, "commit"))
        propose(fixes, rank, subject, "commit", value_of_text("sync"));
}

void propose_worker(Proposals *fixes, int rank, const Subject *subject)
{
    /* A framework processes its records on the thread that polls. */
    if (subject->spec->framework.kind != FRAMEWORK_NONE && fixes->finding->advice == NULL)
        fixes->finding->advice = "make records quicker, and put a time limit on every call that they make";
    if (spec_polls_while_working(subject->spec) || subject->spec->framework.kind != FRAMEWORK_NONE ||
        subject->spec->handlers > 0 || subject->spec->handler_blocks)
        return;
    propose_number(fixes, rank, subject, "workers", 1);
    propose_safe_commits(fixes, rank, subject);
    propose_remark(
        fixes, rank,
        "That is a change to your code: another thread processes the records, while the loop polls "
        "on, pauses its partitions when many wait, and commits only what is finished.");
}

void propose_client(Proposals *fixes, int rank, const Subject *subject, Release client)
{
    Text framework;
    propose(fixes, rank, subject, "client", value_of_text(release_name(client).text));
    if (framework_needs_upgrade(&subject->spec->framework, client, &framework))
        propose(fixes, rank, subject, "framework", value_of_text(framework.text));
}

void propose_ack_mode(Proposals *fixes, int rank, const Subject *subject, const char *mode)
{
    propose(fixes, rank, subject, ACK_MODE_KEY, value_of_text(mode));
    g_autofree char *place = subject_place(subject, "commit");
    if (g_strcmp0(document_value_at(subject->check->service->document, place).text, "record") == 0)
        propose(fixes, rank, subject, "commit", value_of_text("sync"));
}

void propose_upgrade(Proposals *fixes, int rank, const Subject *subject)
{
    const Release newer = release_served_by_all(subject->spec->release);
    if (!release_equal(newer, subject->spec->release))
        propose_client(fixes, rank, subject, newer);
}

bool subject_has_cooperative_bugs(const Subject *subject)
{
    const ClientPitfalls *pitfalls = pitfalls_of(subject->spec->release);
    return pitfalls->has_cooperative_bugs != NULL && pitfalls->has_cooperative_bugs(subject->spec->release);
}

char *steps_to_cooperative(const Subject *subject)
{
    const ClientFamily *family = subject_family(subject);
    if (family->assignors->refuses_mixed_list)
        return g_strdup_printf(
            "Stop the whole group for that: %s cannot list eager and cooperative assignors together.",
            family->name);
    return assignor_list_has(&subject->settings->assignors, ASSIGNOR_COOPERATIVE_STICKY)
               ? NULL
               : g_strdup("That takes two rolling restarts: first add it to the end of the list.");
}

void propose_cooperative(Proposals *fixes, int rank, const Subject *subject)
{
    if (!family_has_assignor(subject_family(subject), ASSIGNOR_COOPERATIVE_STICKY) ||
        subject_has_cooperative_bugs(subject) || subject->settings->instance_id != NULL ||
        subject->settings->group_protocol != PROTOCOL_CLASSIC ||
        assignor_list_is_cooperative(&subject->settings->assignors))
        return;
    propose(fixes, rank, subject, STRATEGY_KEY,
            value_of_text(assignor_name(ASSIGNOR_COOPERATIVE_STICKY, subject->spec->release)));
    g_autofree char *steps = steps_to_cooperative(subject);
    propose_remark(fixes, rank, steps);
}

void propose_consumer_protocol(Proposals *fixes, int rank, const Subject *subject)
{
    static const char *const classic_keys[] = {STRATEGY_KEY, "session.timeout.ms", "heartbeat.interval.ms"};
    if (subject->settings->group_protocol != PROTOCOL_CLASSIC ||
        !subject->spec->behaviour.has_consumer_protocol ||
        !subject->scenario->cluster.behaviour.has_consumer_protocol || subject->settings->instance_id != NULL)
        return;
    propose(fixes, rank, subject, "group.protocol", value_of_text("consumer"));
    for (size_t i = 0; i < G_N_ELEMENTS(classic_keys); i++)
        if (subject_states(subject, classic_keys[i]))
            propose(fixes, rank, subject, classic_keys[i], value_unset());
    propose_remark(fixes, rank, "That needs brokers from 4.0; `rebalsim protocols` gives the steps.");
}

void propose_spreading_assignor(Proposals *fixes, int rank, const Subject *subject)
{
    if (subject->settings->group_protocol == PROTOCOL_CONSUMER) {
        propose(fixes, rank, subject, "group.remote.assignor", value_of_text("uniform"));
    } else if (subject->settings->assignors.items[0] == ASSIGNOR_RANGE) {
        /* With the old one still listed, a rolling restart can bring it in. */
        g_autofree char *list =
            g_strdup_printf("%s,%s", assignor_name(ASSIGNOR_ROUND_ROBIN, subject->spec->release),
                            assignor_name(ASSIGNOR_RANGE, subject->spec->release));
        propose(fixes, rank, subject, STRATEGY_KEY, value_of_text(list));
    }
}

void propose_per_topic_assignor(Proposals *fixes, int rank, const Subject *subject)
{
    const Assignor first = subject->settings->assignors.items[0];
    if (!subject_has_unequal_topics(subject))
        return;
    if (subject->settings->group_protocol == PROTOCOL_CONSUMER) {
        propose(fixes, rank, subject, "group.remote.assignor", value_of_text("range"));
    } else if (first == ASSIGNOR_STICKY || first == ASSIGNOR_COOPERATIVE_STICKY) {
        propose(fixes, rank, subject, STRATEGY_KEY,
                value_of_text(assignor_name(ASSIGNOR_ROUND_ROBIN, subject->spec->release)));
        propose_remark(fixes, rank,
                       "That assignor is eager, and the whole group must stop for the change. To stay "
                       "sticky, give each topic a group of its own.");
    }
}
