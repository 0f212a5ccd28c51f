/* Logs show when a timeout ran out. The fault is placed that timeout earlier, unless a line shows its start.
 */
#include "diagnose/staging/cues.h"

#include "diagnose/staging/ways.h"
#include "scenario/in_force.h"
#include "scenario/scenario_limits.h"
#include "scenario/work_estimate.h"

/* A timeout is noticed a little after it falls due, and a stall waits for the next record. */
#define MARGIN (300 * MILLISECOND)

/* The time that a replay gives a process to start again, where no line shows when it died. */
#define QUICKEST_RESTART (10 * MILLISECOND)

enum { REPLICATED_BROKERS = 3 };

static const SeatedEntry *entry_of_fault(const CueSheet *sheet, const CastFault *fault)
{
    const ReplayStaging *staging = sheet->staging;
    const int seat = cast_process(staging->cast, fault->process)->seat;
    return seating_entry(staging->seating, seating_seat(staging->seating, seat)->entry);
}

static const ConsumerSpec *spec_of_fault(const CueSheet *sheet, const CastFault *fault)
{
    const EntrySpec *entry = sheet->settings->entries;
    while (!g_str_equal(entry->name, entry_of_fault(sheet, fault)->name))
        entry++;
    return entry->spec;
}

static void assume_of_entry(const CueSheet *sheet, const CastFault *fault, const char *key, cJSON *value)
{
    const char *name = entry_of_fault(sheet, fault)->name;
    json_set(json_get(json_get(sheet->staging->document->json, "consumers"), name), key, value);
    staging_assume(sheet->staging, "consumers/%s/%s", name, key);
}

static Micros onset_of_work(const CueSheet *sheet, const CastFault *fault, const ConsumerSpec *spec)
{
    const IncidentFault *logged = fault->logged;
    /* A member that has a poll timeout, and was late without one, was still polling as the rebalance began.
     */
    if (logged->kind == FAULT_LATE || logged->kind == FAULT_LATE_AT_WORK)
        return logged->seen - spec_rejoin_limit(spec) -
               (spec_has_poll_limit(spec) && spec_poll_limit(spec) <= spec_rejoin_limit(spec) ? 0 : SECOND);
    /* Some clients look at their poll timer only as they heartbeat. */
    const Micros unnoticed = MAX(-sheet->staging->guess.nudge, 0) * spec_heartbeat(sheet->settings, spec) / 2;
    return (logged->timeout == spec_poll_limit(spec) ? logged->at : logged->seen - spec_poll_limit(spec)) -
           unnoticed;
}

static Micros onset_of_silence(const CueSheet *sheet, const CastFault *fault, const ConsumerSpec *spec)
{
    const IncidentFault *logged = fault->logged;
    const Micros session = spec_session(sheet->settings, spec);
    const Micros half_beat = spec_heartbeat(sheet->settings, spec) / 2;
    const bool is_worked_back = logged->at == logged->seen || logged->at == logged->seen - logged->timeout;
    const bool is_crash = fault->ways == WAY_BIT(WAY_CRASH);
    if (logged->removed == NEVER)
        return is_crash || !is_worked_back ? logged->at : logged->seen - session - 2 * half_beat;
    /* A commit renews a classic session too, so one that commits all the time was last heard as the fault
     * began. */
    const bool is_heard_often =
        spec->commit != COMMIT_AUTO && spec->settings.group_protocol == PROTOCOL_CLASSIC;
    const Micros worked_back =
        fault->struck - session + half_beat * (!is_heard_often + sheet->staging->guess.nudge);
    /* A process was running when it wrote its last line, and may have run on for some time. */
    return is_worked_back                           ? worked_back
           : is_crash && logged->kind != FAULT_DIED ? MAX(worked_back, logged->at - 2 * half_beat)
                                                    : logged->at;
}

/* Each record of one full batch takes an equal part of the absence. The first to arrive comes in a poll of
 * its own, so the slowing begins that much sooner. */
static void slow_batch(ReplayCue *cue, const CueSheet *sheet, const CastFault *fault,
                       const ConsumerSpec *spec)
{
    const Micros length =
        (cue->until != NEVER ? cue->until : sheet->staging->cast->incident->end + MINUTE) - cue->at;
    cue->batch = estimate_full_batch(sheet->settings, spec);
    cue->kind = EVENT_SLOW;
    cue->thread = NOT_LOGGED;
    const Micros usual = CLAMP(SECOND / 2 / cue->batch, 1, MILLISECOND);
    assume_of_entry(sheet, fault, "processing", json_duration(usual));
    cue->factor = ceil((double)length / (double)cue->batch / (double)usual * 100) / 100;
    cue->at -= length / cue->batch;
}

static void back_off(ReplayCue *cue, const CueSheet *sheet, const CastFault *fault)
{
    cJSON *retry = cJSON_CreateObject();
    cJSON_AddNumberToObject(retry, "attempts", 2);
    json_set(retry, "backoff", json_duration(micros_align_up(cue->until - cue->at, 0, MILLISECOND)));
    assume_of_entry(sheet, fault, "retry", retry);
    cue->kind = EVENT_FAIL;
    cue->until = cue->at + SECOND;
}

static void cue_absence(const CueSheet *sheet, const CastFault *fault)
{
    const ConsumerSpec *spec = spec_of_fault(sheet, fault);
    const CastProcess *process = cast_process(sheet->staging->cast, fault->process);
    FaultWay way = fault_way(fault, sheet->staging->guess.way);
    if ((way == WAY_SLOW_BATCH && estimate_full_batch(sheet->settings, spec) == 1) ||
        (way == WAY_BACKOFF && fault->until == NEVER))
        way = WAY_LONG_RECORD;
    const bool returns = fault->until != NEVER && fault_cause(fault->logged->kind) != CAUSED_BY_CRASH;
    Micros onset =
        fault->is_of_work ? onset_of_work(sheet, fault, spec) : onset_of_silence(sheet, fault, spec);
    onset = MAX(onset, fault_last_sign(sheet->staging->cast->incident, fault) + MILLISECOND);
    onset = MIN(onset, MIN(process->next, fault->until) - QUICKEST_RESTART);
    sheet->staging->ways |= WAY_BIT(way);
    static const EventKind KINDS[] = {
        [WAY_FREEZE] = EVENT_PAUSE, [WAY_CUT] = EVENT_NETWORK_CUT, [WAY_CRASH] = EVENT_CRASH};
    const bool is_work = way < WAY_FREEZE || way > WAY_CRASH;
    ReplayCue *cue = cues_add(sheet, onset, is_work ? EVENT_STALL : KINDS[way], process->seat);
    cue->is_guess = fault->ways != WAY_BIT(way);
    if (way == WAY_CRASH) {
        if (returns)
            cues_add(sheet, fault->until, EVENT_START, process->seat);
        return;
    }
    cue->until = MAX(fault->until, fault->struck + (fault->is_of_work ? MARGIN : 0));
    cue->thread = is_work && process->threads > 1 ? fault->thread : NOT_LOGGED;
    if (is_work && !fault->is_of_work && spec->behaviour.has_heartbeat_thread)
        assume_of_entry(sheet, fault, "handler", cJSON_CreateString("blocks"));
    if (way == WAY_SLOW_BATCH)
        slow_batch(cue, sheet, fault, spec);
    else if (way == WAY_BACKOFF)
        back_off(cue, sheet, fault);
}

/* The logs of a group do not show when a broker came back, unless it took the group back. So it returns only
 * when the next outage needs it. */
static void cue_outage(const CueSheet *sheet, const CastFault *fault, Micros *last_outage)
{
    const IncidentFault *logged = fault->logged;
    const FaultWay way = fault_way(fault, sheet->staging->guess.way);
    const bool is_seen_late = way == WAY_BROKER_CRASH && logged->cited[0]->kind == CLUE_GROUP_LOADED;
    const Micros at =
        logged->at - (is_seen_late ? sheet->settings->cluster.settings.broker_session_timeout : 0);
    sheet->staging->ways |= WAY_BIT(way);
    if (*last_outage != NEVER)
        cues_add(sheet, MAX(at - MINUTE / 2, *last_outage), EVENT_BROKER_START, NOT_LOGGED);
    cues_add(sheet, at, way == WAY_BROKER_STOP ? EVENT_BROKER_STOP : EVENT_BROKER_CRASH, NOT_LOGGED)
        ->is_guess = true;
    *last_outage = way != WAY_OUTAGE ? MAX(logged->until, at + SECOND) : NEVER;
    if (way == WAY_OUTAGE) {
        cues_add(sheet, MAX(logged->until, at + SECOND), EVENT_BROKER_START, NOT_LOGGED);
        return;
    }
    json_set(json_get(sheet->staging->document->json, "cluster"), "brokers",
             cJSON_CreateNumber(REPLICATED_BROKERS));
    staging_assume(sheet->staging, "cluster/brokers");
}

/* A client finds new partitions at its next look, so they are added half an interval before it did. Where no
 * assignment shows what changed, the first topic gains a partition. */
static void cue_growth(const CueSheet *sheet, const CastFault *fault, int earlier_changes)
{
    const GroupIncident *incident = sheet->staging->cast->incident;
    const Micros refresh =
        incident->is_kip848 ? 0 : CLAMP(spec_topic_refresh(sheet->settings->entries[0].spec), 0, 10 * SECOND);
    bool is_shown = false;
    for (int i = 0; i < sheet->settings->topic_count; i++) {
        const TopicSpec *topic = &sheet->settings->topics[i];
        for (guint j = 0; j < incident->topics->len && earlier_changes == 0; j++) {
            const IncidentTopic *logged = &g_array_index(incident->topics, IncidentTopic, j);
            if (logged->grew_at == NEVER || !g_str_equal(logged->name, topic->name))
                continue;
            ReplayCue *cue = cues_add(sheet, fault->struck - refresh / 2, EVENT_ADD_PARTITIONS, NOT_LOGGED);
            cue->topic = topic->name;
            cue->partitions = MAX(logged->partitions, traffic_most_partitions(&topic->traffic) + 1);
            is_shown = true;
        }
    }
    if (is_shown)
        return;
    const TopicSpec *first = &sheet->settings->topics[0];
    int partitions = traffic_most_partitions(&first->traffic);
    for (guint i = 0; i < sheet->cues->len; i++)
        if (g_array_index(sheet->cues, ReplayCue, i).topic == first->name)
            partitions = g_array_index(sheet->cues, ReplayCue, i).partitions;
    ReplayCue *cue = cues_add(sheet, fault->struck - refresh / 2, EVENT_ADD_PARTITIONS, NOT_LOGGED);
    cue->topic = first->name;
    cue->partitions = partitions + 1;
    cue->is_guess = true;
}

void cues_add_faults(const CueSheet *sheet)
{
    const ReplayCast *cast = sheet->staging->cast;
    Micros last_outage = NEVER;
    int changes = 0;
    for (guint i = 0; i < cast->faults->len; i++) {
        const CastFault *fault = cast_fault(cast, i);
        const IncidentCause cause = fault_cause(fault->logged->kind);
        if (cause == CAUSED_BY_COORDINATOR)
            cue_outage(sheet, fault, &last_outage);
        else if (cause == CAUSED_BY_TOPIC_CHANGE && changes < LIMIT_TOPIC_GROWTHS)
            cue_growth(sheet, fault, changes++);
        else if (fault->ways != 0)
            cue_absence(sheet, fault);
    }
}
