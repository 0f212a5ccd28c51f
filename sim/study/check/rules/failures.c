/* Consumers that fail in a simulation, and what each error calls for. */
#include "scenario/in_force.h"
#include "scenario/override/value.h"
#include "study/check/fixes/remedies.h"
#include "study/check/places.h"
#include "study/check/rules/rules.h"

#include <string.h>

/* Only Spring fills a placeholder in; the client would refuse its braces. A connector's tasks all get the
 * same settings. */
static bool can_name_pod(const Subject *subject)
{
    g_autofree char *place = subject_place(subject, "group.instance.id");
    const Origin *origin = place_origin(subject->check, place);
    if (subject->spec->framework.kind == FRAMEWORK_CONNECT)
        return false;
    return subject->check->options->import == NULL ||
           (subject->entry->is_statefulset && origin != NULL &&
            (origin->form == FORM_SPRING_YAML || origin->form == FORM_SPRING_PROPERTIES));
}

static void report_shared_id(ServiceCheck *check, const Subject *failed, FixTest test, KafkaError error)
{
    /* In a deploy the pod that is fenced was about to go. */
    const bool passes = test.drill == DRILL_DEPLOY && error == ERROR_FENCED_INSTANCE_ID;
    Proposals *fixes = raise_finding(
        failed, "static-id-shared", passes ? SEVERITY_WARNING : SEVERITY_ERROR, "group.instance.id", test,
        "In %s %s, and fails with %s.", drill_phrase(test.drill).text,
        error == ERROR_FENCED_INSTANCE_ID
            ? "a consumer's static id is taken by another"
            : "a consumer joins with a static id whose last holder has neither left nor expired",
        error_name_for(error, failed->spec->release));
    finding_rests_on(check, fixes->finding, test.drill == DRILL_DEPLOY ? "" : "count");
    for (int i = 0; i < failed->scenario->entry_count; i++) {
        const Subject subject = subject_of(check, i);
        const char *id = subject.settings->instance_id;
        if (id != NULL && can_name_pod(&subject) && strstr(id, "{name}") == NULL)
            propose(fixes, 0, &subject, "group.instance.id", value_of_text("{name}"));
        if (id != NULL)
            propose(fixes, 1, &subject, "group.instance.id", value_unset());
    }
    if (failed->settings->group_protocol == PROTOCOL_CLASSIC &&
        failed->spec->framework.kind != FRAMEWORK_CONNECT)
        propose_remark(fixes, 1,
                       "Or run a StatefulSet, and give each consumer an id made of its pod's name.");
}

static bool all_have_assignor(const Scenario *scenario, Assignor assignor)
{
    for (int i = 0; i < scenario->entry_count; i++) {
        const Release client = scenario->entries[i].spec->release;
        if (!assignor_list_parse(assignor_name(assignor, client), client, &(AssignorList){0}, NULL))
            return false;
    }
    return true;
}

/* The newcomer's own choice, or else any that every library has. It is ASSIGNOR_COUNT if there is none. */
static Assignor find_common_assignor(const Subject *failed)
{
    if (all_have_assignor(failed->scenario, failed->settings->assignors.items[0]))
        return failed->settings->assignors.items[0];
    Assignor common = 0;
    while (common < ASSIGNOR_COUNT && !all_have_assignor(failed->scenario, common))
        common++;
    return common;
}

/* A newcomer with another library has most likely just kept its default, and can take the group's choice. */
static void propose_groups_assignor(Proposals *fixes, int rank, const Subject *failed)
{
    const Scenario *scenario = failed->scenario;
    const int group = scenario_group_of(scenario, failed->spec, failed->entry->first_consumer);
    for (const EntrySpec *other = scenario->entries; other < scenario->entries + scenario->entry_count;
         other++) {
        const Assignor chosen = other->spec->settings.assignors.items[0];
        if (other->spec->release.family == subject_family(failed) ||
            scenario_group_of(scenario, other->spec, other->first_consumer) != group ||
            !all_have_assignor(scenario, chosen))
            continue;
        propose(fixes, rank, failed, STRATEGY_KEY,
                value_of_text(assignor_name(chosen, failed->spec->release)));
        return;
    }
}

/* The fix is the first of the two rolling restarts that change an assignor: all list the new one too. */
static void report_assignors(ServiceCheck *check, const Subject *failed, FixTest test)
{
    const Assignor wanted = find_common_assignor(failed);
    Proposals *fixes = raise_finding(failed, "no-common-assignor", SEVERITY_ERROR, STRATEGY_KEY, test,
                                     "In %s a consumer lists no assignor that all the others do, and is "
                                     "turned away with INCONSISTENT_GROUP_PROTOCOL.",
                                     drill_phrase(test.drill).text);
    propose_groups_assignor(fixes, 1, failed);
    if (wanted == ASSIGNOR_COUNT) {
        fixes->finding->advice = "these libraries have no assignor in common: stop the whole group to change "
                                 "libraries, or give each a group of its own";
        return;
    }
    for (int i = 0; i < failed->scenario->entry_count; i++) {
        const Subject subject = subject_of(check, i);
        AssignorList list = subject.settings->assignors;
        if (assignor_list_has(&list, wanted))
            continue;
        list.items[list.count++] = wanted;
        g_autofree char *names = assignor_list_format(&list, subject.spec->release);
        propose(fixes, 0, &subject, STRATEGY_KEY, value_of_text(names));
    }
    propose_remark(fixes, 0, "Roll that out to every member first.");
}

static void report_group_size(const Subject *failed, FixTest test)
{
    const char *key =
        failed->settings->group_protocol == PROTOCOL_CONSUMER ? "group.consumer.max.size" : "group.max.size";
    Proposals *fixes = raise_finding(failed, "broker-refuses", SEVERITY_ERROR, key, test,
                                     "In %s the group outgrows the brokers' limit, and members are turned "
                                     "away with GROUP_MAX_SIZE_REACHED.",
                                     drill_phrase(test.drill).text);
    finding_rests_on(failed->check, fixes->finding, "count threads");
    propose_number(fixes, 0, failed, key, 2 * (int64_t)failed->check->service->calm->consumer_count);
}

/* What befell one static member can befall the others. */
static void propose_dynamic_members(Proposals *fixes, int rank, const Subject *failed)
{
    propose(fixes, rank, failed, "group.instance.id", value_unset());
    for (int i = 0; i < failed->scenario->entry_count; i++) {
        const Subject subject = subject_of(failed->check, i);
        if (subject.settings->instance_id != NULL)
            propose(fixes, rank, &subject, "group.instance.id", value_unset());
    }
}

/* A new coordinator may know only the member id from before a restart. An id that is really shared shows in
 * the drills, which come first. */
static bool is_fenced_by_failover(const ServiceCheck *check, const DrillRun *run)
{
    const GArray *episodes = run->result->episodes;
    bool has_failed_over = false;
    for (guint i = 0; i < episodes->len && g_array_index(episodes, Episode, i).kind != EPISODE_FATAL; i++)
        has_failed_over |= g_array_index(episodes, Episode, i).kind == EPISODE_FAILOVER;
    return has_failed_over && check_finding(check, "static-id-shared") == NULL;
}

/* The consumer with the settings that its last start gave it. */
static Subject subject_of_consumer(ServiceCheck *check, const DrillRun *run, int consumer)
{
    const Scenario *scenario = check->service->scenario;
    Subject subject = subject_of(check, drill_run_entry_of(run, consumer));
    for (int i = 0; i < scenario->event_count && run->kind == AS_WRITTEN; i++) {
        const EventSpec *event = &scenario->events[i];
        if (event->has_own_spec && consumer >= event->first_consumer &&
            consumer < event->first_consumer + event->consumer_count)
            subject = subject_of_event(check, scenario, event);
    }
    return subject;
}

/* Whether a client ended its session by itself, for want of a coordinator or of a poll. */
static bool has_given_up_session(const Subject *failed, const DrillRun *run)
{
    return run->result->errors[ERROR_SESSION_LAPSED] > 0 ||
           run_result_logged_by(run->result, subject_family(failed))->poll_timeouts > 0;
}

static void report_own_lapse(const Subject *failed, const DrillRun *run, FixTest test)
{
    const bool has_lapsed = run->result->errors[ERROR_SESSION_LAPSED] > 0;
    propose_dynamic_members(
        raise_finding(failed, "fenced-after-outage", SEVERITY_ERROR, "group.instance.id", test,
                      "In %s %s. %s then drops its member id, and its next commit is fenced, which is fatal.",
                      drill_phrase(run->kind).text,
                      has_lapsed ? "the coordinator is out of reach for longer than the session"
                                 : "a static member passes max.poll.interval.ms",
                      subject_family(failed)->name),
        0, failed);
}

static void report_failover(ServiceCheck *check, const Subject *failed, FixTest test)
{
    const ClusterSpec *cluster = &failed->scenario->cluster;
    if (cluster->behaviour.stores_static_swap) {
        propose_dynamic_members(
            raise_finding(failed, "fenced-after-failover", SEVERITY_ERROR, "group.instance.id", test,
                          "In %s the coordinator fails over before it has stored a restarted member's new "
                          "id. The next one knows only the old id and fences the member, which is fatal.",
                          drill_phrase(test.drill).text),
            0, failed);
        return;
    }
    g_autofree char *evidence = g_strdup_printf(
        "Broker %s does not store the new id of a static member that restarts (KAFKA-10284, fixed in 2.6.1 "
        "and 2.7.0). In %s the next coordinator knows only the old id and fences the member, which is fatal.",
        release_name(cluster->release).text, drill_phrase(test.drill).text);
    Proposals *fixes =
        raise_finding_at(check, "fenced-after-failover", SEVERITY_ERROR, "cluster/version", test, evidence);
    propose_at(fixes, 0, "cluster/version",
               value_of_text(release_name(release_served_by_all(cluster->release)).text));
    propose_remark(fixes, 0, "That is the brokers' release; any from 2.6.1 will do.");
    propose_dynamic_members(fixes, 1, failed);
}

/* Under the classic protocol the newcomer takes the id over. Under KIP-848 it is the one that is refused. */
static void report_restart(const Subject *failed, FixTest test)
{
    Proposals *fixes = raise_finding(
        failed, "static-restart-refused", SEVERITY_ERROR, "group.instance.id", test,
        "In %s a static member is killed, and its container is back within the session of %s. Under "
        "group.protocol=consumer the id is still taken, so it fails with %s, which is fatal. A StatefulSet "
        "fails alike.",
        drill_phrase(test.drill).text, units_readable(spec_session(failed->scenario, failed->spec)).text,
        error_name_for(ERROR_UNRELEASED_INSTANCE_ID, failed->spec->release));
    propose_dynamic_members(fixes, 0, failed);
}

static void report_failure(ServiceCheck *check, const DrillRun *run)
{
    const ConsumerFailures failures = drill_was_run(run) ? drill_run_failures(run) : (ConsumerFailures){0};
    if (failures.count == 0)
        return;
    const KafkaError error = failures.error;
    const Subject failed = subject_of_consumer(check, run, failures.consumer);
    const FixTest test = {run->kind, .measure = MEASURE_FAILURES};
    const bool fails_at_rest =
        drill_was_run(check->service->rest) && check->service->rest->result->metrics[METRIC_FATAL_ERRORS] > 0;
    if (error == ERROR_FENCED_INSTANCE_ID && failed.spec->behaviour.expires_own_session &&
        has_given_up_session(&failed, run)) {
        report_own_lapse(&failed, run, test);
    } else if (error == ERROR_FENCED_INSTANCE_ID && is_fenced_by_failover(check, run)) {
        report_failover(check, &failed, test);
    } else if (error == ERROR_UNRELEASED_INSTANCE_ID && run->met_own_static_id && !fails_at_rest) {
        report_restart(&failed, test);
    } else if (error == ERROR_FENCED_INSTANCE_ID || error == ERROR_UNRELEASED_INSTANCE_ID) {
        report_shared_id(check, &failed, test, error);
    } else if (error == ERROR_INCONSISTENT_GROUP_PROTOCOL) {
        report_assignors(check, &failed, test);
    } else if (error == ERROR_GROUP_MAX_SIZE_REACHED) {
        report_group_size(&failed, test);
    } else if (error == ERROR_RECORD_FAILED) {
        report_stopping_record(&failed, run);
    } else if (error == ERROR_NO_OFFSET) {
        propose(raise_finding(&failed, "no-offset", SEVERITY_ERROR, "auto.offset.reset", test,
                              "In %s a partition has no committed offset, and its consumer fails with %s.",
                              drill_phrase(run->kind).text, error_name_for(error, failed.spec->release)),
                0, &failed, "auto.offset.reset", value_of_text("earliest"));
    } else {
        Proposals *fixes = raise_finding(&failed, "fatal-error", SEVERITY_ERROR, "client", test,
                                         "In %s a consumer fails with %s.", drill_phrase(run->kind).text,
                                         error_name_for(error, failed.spec->release));
        finding_rests_on(check, fixes->finding, "count partitions processing rate");
        if (error == ERROR_UNREADABLE_SUBSCRIPTION) {
            finding_explain_once(fixes->finding, "cause",
                                 "As leader it cannot read the subscription of another library's member.");
            fixes->finding->advice =
                "stop the whole group to change libraries, or give each a group of its own";
            return;
        }
        propose_client(fixes, 1, &failed, release_newest_like(failed.spec->release));
        if (!failed.spec->behaviour.has_consumer_protocol)
            propose_upgrade(fixes, 0, &failed);
    }
}

void rules_of_failures(ServiceCheck *check)
{
    report_failure(check, check->service->rest);
    for (guint i = 0; i < check->runs->len; i++)
        report_failure(check, check->runs->pdata[i]);
    if (check_drill(check, DRILL_RESTART) != NULL &&
        !check->service->scenario->cluster.behaviour.stores_static_swap)
        report_failure(check, service_drill(check->service, DRILL_RESTART_AND_FAILOVER, 0));
}
