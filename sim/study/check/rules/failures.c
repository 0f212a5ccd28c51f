/* Consumers that fail in a simulation, and what each error calls for. */
#include "study/check/internal.h"

#include <string.h>

/* Only Spring fills a placeholder in; the client would refuse its braces. */
static bool can_name_pod(const Subject *subject)
{
    g_autofree char *place = subject_place(subject, "group.instance.id");
    const Origin *origin = place_origin(subject->audit, place);
    return subject->audit->options->import == NULL ||
           (subject->entry->is_statefulset && origin != NULL &&
            (origin->form == FORM_SPRING_YAML || origin->form == FORM_SPRING_PROPERTIES));
}

static void report_shared_id(Audit *audit, const Subject *failed, Proof proof, KafkaError error)
{
    /* In a deploy the pod that is fenced was about to go. */
    const bool passes = proof.drill == DRILL_DEPLOY && error == ERROR_FENCED_INSTANCE_ID;
    Case *item =
        case_open(failed, "static-id-shared", passes ? SEVERITY_WARNING : SEVERITY_ERROR, "group.instance.id",
                  proof, "In %s %s, and fails with %s.", drill_phrase(proof.drill).text,
                  error == ERROR_FENCED_INSTANCE_ID
                      ? "a consumer's static id is taken by another"
                      : "a consumer joins with a static id whose last holder has neither left nor expired",
                  error_name_for(error, failed->spec->release));
    finding_rests_on(audit, item->finding, proof.drill == DRILL_DEPLOY ? "" : "count");
    for (int i = 0; i < failed->scenario->entry_count; i++) {
        const Subject subject = subject_of(audit, &failed->scenario->entries[i]);
        const char *id = subject.settings->instance_id;
        if (id != NULL && can_name_pod(&subject) && strstr(id, "{name}") == NULL)
            case_edit(item, 0, &subject, "group.instance.id", "{name}");
        if (id != NULL)
            case_edit(item, 1, &subject, "group.instance.id", NULL);
    }
    if (failed->settings->group_protocol == PROTOCOL_CLASSIC)
        case_remark(item, 1, "Or run a StatefulSet, and give each consumer an id made of its pod's name.");
}

/* The first of the two rolling restarts: all list the newcomer's assignor too. */
static void report_assignors(Audit *audit, const Subject *failed, Proof proof)
{
    const Assignor wanted = failed->settings->assignors.items[0];
    Case *item =
        case_open(failed, "no-common-assignor", SEVERITY_ERROR, STRATEGY, proof,
                  "In %s a consumer lists no assignor that all the others do, and is turned away with "
                  "INCONSISTENT_GROUP_PROTOCOL.",
                  drill_phrase(proof.drill).text);
    for (int i = 0; i < failed->scenario->entry_count; i++) {
        const Subject subject = subject_of(audit, &failed->scenario->entries[i]);
        AssignorList list = subject.settings->assignors;
        if (assignor_list_has(&list, wanted))
            continue;
        list.items[list.count++] = wanted;
        g_autofree char *names = assignor_list_format(&list, subject.spec->release);
        case_edit(item, 0, &subject, STRATEGY, names);
    }
    case_remark(item, 0, "Roll that out to every member first.");
}

static void report_group_size(const Subject *failed, Proof proof)
{
    const char *key =
        failed->settings->group_protocol == PROTOCOL_CONSUMER ? "group.consumer.max.size" : "group.max.size";
    Case *item = case_open(failed, "broker-refuses", SEVERITY_ERROR, key, proof,
                           "In %s the group outgrows the brokers' limit, and members are turned away with "
                           "GROUP_MAX_SIZE_REACHED.",
                           drill_phrase(proof.drill).text);
    finding_rests_on(failed->audit, item->finding, "count threads");
    case_edit_number(item, 0, failed, key, 2 * (int64_t)failed->audit->bench->calm->consumer_count);
}

/* What befell one static member can befall the others. */
static void offer_dynamic_members(Case *item, int remedy, const Subject *failed)
{
    case_edit(item, remedy, failed, "group.instance.id", NULL);
    for (int i = 0; i < failed->scenario->entry_count; i++) {
        const Subject subject = subject_of(failed->audit, &failed->scenario->entries[i]);
        if (subject.settings->instance_id != NULL)
            case_edit(item, remedy, &subject, "group.instance.id", NULL);
    }
}

/* A new coordinator may know only the member id from before a restart. An id that is really shared shows in
 * the drills, which come first. */
static bool is_fenced_by_failover(const Audit *audit, const Play *play)
{
    const GArray *episodes = play->result->episodes;
    bool has_failed_over = false;
    for (guint i = 0; i < episodes->len && g_array_index(episodes, Episode, i).kind != EPISODE_FATAL; i++)
        has_failed_over |= g_array_index(episodes, Episode, i).kind == EPISODE_FAILOVER;
    return has_failed_over && audit_find(audit, "static-id-shared") == NULL;
}

/* As its last start has left it. */
static Subject subject_of_consumer(Audit *audit, const Play *play, int consumer)
{
    const Scenario *scenario = audit->bench->scenario;
    const EntrySpec *played = scenario_process_of(play->scenario, consumer)->entry;
    Subject subject = subject_of(audit, &scenario->entries[played - play->scenario->entries]);
    for (int i = 0; i < scenario->event_count && play->kind == AS_WRITTEN; i++) {
        const EventSpec *event = &scenario->events[i];
        if (event->has_own_spec && consumer >= event->first_consumer &&
            consumer < event->first_consumer + event->consumer_count)
            subject = subject_of_event(audit, scenario, event);
    }
    return subject;
}

static void report_own_lapse(const Subject *failed, const Play *play, Proof proof)
{
    const bool has_lapsed = play->result->errors[ERROR_SESSION_LAPSED] > 0;
    offer_dynamic_members(
        case_open(
            failed, "fenced-after-outage", SEVERITY_ERROR, "group.instance.id", proof,
            "In %s %s. librdkafka then drops its member id, and its next commit is fenced, which is fatal.",
            drill_phrase(play->kind).text,
            has_lapsed ? "the coordinator is out of reach for longer than the session"
                       : "a static member passes max.poll.interval.ms"),
        0, failed);
}

static void report_failover(Audit *audit, const Subject *failed, Proof proof)
{
    const ClusterSpec *cluster = &failed->scenario->cluster;
    if (cluster->behaviour.stores_static_swap) {
        offer_dynamic_members(
            case_open(failed, "fenced-after-failover", SEVERITY_ERROR, "group.instance.id", proof,
                      "In %s the coordinator fails over before it has stored a restarted member's new id. "
                      "The next one knows only the old id and fences the member, which is fatal.",
                      drill_phrase(proof.drill).text),
            0, failed);
        return;
    }
    g_autofree char *evidence = g_strdup_printf(
        "Broker %s does not store the new id of a static member that restarts (KAFKA-10284, fixed in 2.6.1 "
        "and 2.7.0). In %s the next coordinator knows only the old id and fences the member, which is fatal.",
        release_name(cluster->release).text, drill_phrase(proof.drill).text);
    Case *item =
        case_open_at(audit, "fenced-after-failover", SEVERITY_ERROR, "cluster/version", proof, evidence);
    case_edit_place(item, 0, "cluster/version", release_name(release_served_by_all(cluster->release)).text);
    case_remark(item, 0, "That is the brokers' release; any from 2.6.1 will do.");
    offer_dynamic_members(item, 1, failed);
}

/* Under the classic protocol the newcomer takes the id over. Under KIP-848 it is the one that is refused. */
static void report_restart(const Subject *failed, Proof proof)
{
    Case *item = case_open(
        failed, "static-restart-refused", SEVERITY_ERROR, "group.instance.id", proof,
        "In %s a static member is killed, and its container is back within the session of %s. Under "
        "group.protocol=consumer the id is still taken, so it fails with %s, which is fatal. A StatefulSet "
        "fails alike.",
        drill_phrase(proof.drill).text, units_readable(spec_session(failed->scenario, failed->spec)).text,
        error_name_for(ERROR_UNRELEASED_INSTANCE_ID, failed->spec->release));
    offer_dynamic_members(item, 0, failed);
}

static void diagnose(Audit *audit, const Play *play)
{
    KafkaError error = ERROR_NONE;
    int consumer = 0;
    if (!play_ran(play) || play_failures(play, &error, &consumer) == 0)
        return;
    const Subject failed = subject_of_consumer(audit, play, consumer);
    const Proof proof = {play->kind, .measure = MEASURE_FAILURES};
    const bool fails_at_rest =
        play_ran(audit->bench->rest) && audit->bench->rest->result->metrics[METRIC_FATAL_ERRORS] > 0;
    if (error == ERROR_FENCED_INSTANCE_ID && failed.spec->behaviour.expires_own_session &&
        play->result->errors[ERROR_SESSION_LAPSED] + play->result->rdkafka_log.poll_timeouts > 0) {
        report_own_lapse(&failed, play, proof);
    } else if (error == ERROR_FENCED_INSTANCE_ID && is_fenced_by_failover(audit, play)) {
        report_failover(audit, &failed, proof);
    } else if (error == ERROR_UNRELEASED_INSTANCE_ID && play->met_own_static_id && !fails_at_rest) {
        report_restart(&failed, proof);
    } else if (error == ERROR_FENCED_INSTANCE_ID || error == ERROR_UNRELEASED_INSTANCE_ID) {
        report_shared_id(audit, &failed, proof, error);
    } else if (error == ERROR_INCONSISTENT_GROUP_PROTOCOL) {
        report_assignors(audit, &failed, proof);
    } else if (error == ERROR_GROUP_MAX_SIZE_REACHED) {
        report_group_size(&failed, proof);
    } else if (error == ERROR_NO_OFFSET) {
        case_edit(case_open(&failed, "no-offset", SEVERITY_ERROR, "auto.offset.reset", proof,
                            "In %s a partition has no committed offset, and its consumer fails with %s.",
                            drill_phrase(play->kind).text, error_name_for(error, failed.spec->release)),
                  0, &failed, "auto.offset.reset", "earliest");
    } else {
        Case *item = case_open(&failed, "fatal-error", SEVERITY_ERROR, "client", proof,
                               "In %s a consumer fails with %s.", drill_phrase(play->kind).text,
                               error_name_for(error, failed.spec->release));
        finding_rests_on(audit, item->finding, "count partitions processing rate");
        case_edit(item, 1, &failed, "client", release_name(release_newest_like(failed.spec->release)).text);
        if (!failed.spec->behaviour.has_consumer_protocol)
            case_edit_upgrade(item, 0, &failed);
    }
}

void diagnose_failures(Audit *audit)
{
    diagnose(audit, audit->bench->rest);
    for (guint i = 0; i < audit->plays->len; i++)
        diagnose(audit, audit->plays->pdata[i]);
    if (audit_play(audit, DRILL_RESTART) != NULL &&
        !audit->bench->scenario->cluster.behaviour.stores_static_swap)
        diagnose(audit, bench_play(audit->bench, DRILL_RESTART_AND_FAILOVER, 0));
}
