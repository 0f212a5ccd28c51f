#include "study/replay/cure_edits.h"

#include "engine/text_list.h"
#include "scenario/in_force.h"
#include "study/check/fixes/remedies.h"
#include "study/tune/tunable_edits.h"

/* A timeout is raised to this many times the longest absence, and a batch cut to fill half of its limit. */
#define HEADROOM 1.5
#define BATCH_SHARE 0.5

#define QUICK_SESSION (10 * SECOND)

#define WORK_WAYS (WAY_BIT(WAY_BACKOFF) | WAY_BIT(WAY_LONG_RECORD) | WAY_BIT(WAY_SLOW_BATCH))
#define SILENT_WAYS (WAY_BIT(WAY_FREEZE) | WAY_BIT(WAY_CUT))
#define BROKER_WAYS (WAY_BIT(WAY_BROKER_CRASH) | WAY_BIT(WAY_BROKER_STOP) | WAY_BIT(WAY_OUTAGE))

typedef struct CureDraft {
    IncidentCure *cure;
    const IncidentReplay *replay;
    const CureTrials *trials;
    unsigned ways; /* in which the reading plays its faults */
    ProtocolOption options[OPTION_COUNT];
} CureDraft;

void cure_measure_absences(CureTrials *trials, const ReplayReading *reading)
{
    const ReplayStaging *staging = reading->staging;
    g_autoptr(Scenario) scenario = scenario_read(staging->document, NULL);
    for (guint i = 0; i < staging->cast->faults->len && scenario != NULL; i++) {
        const CastFault *fault = cast_fault(staging->cast, i);
        if ((fault->ways & (WORK_WAYS | SILENT_WAYS)) == 0)
            continue;
        const ConsumerSpec *spec = scenario->entries[0].spec;
        const Micros limit = !fault->is_of_work          ? spec_session(scenario, spec)
                             : spec_has_poll_limit(spec) ? spec_poll_limit(spec)
                                                         : spec_rejoin_limit(spec);
        if (fault->until == NEVER)
            trials->unended++;
        else
            trials->longest_absence =
                MAX(trials->longest_absence, fault->until - MIN(fault->logged->at, fault->struck - limit));
    }
}

static bool has_logged_fault(const GroupIncident *incident, LoggedFault kind)
{
    for (guint i = 0; i < incident->faults->len; i++)
        if (incident_fault(incident, i)->kind == kind)
            return true;
    return false;
}

/* A pod keeps its static id only if it is replaced in its own seat. */
static bool restarts_in_place(const IncidentReplay *replay)
{
    bool restarts = false;
    for (int i = 0; i < (int)replay->seating->entries->len; i++)
        if (seating_entry(replay->seating, i)->is_dormant)
            return false;
    for (int i = 0; i < (int)replay->cast->processes->len; i++)
        restarts |= cast_process(replay->cast, i)->next != NEVER;
    return restarts || replay->cast->faults->len > 0;
}

static void propose_as_tune(const CureDraft *draft, const Subject *subject, TunableKind kind,
                            TunedValue value)
{
    const Retuning retuning = {kind, &value, subject, .options = draft->options};
    const double present = tunable_number(kind, subject);
    if (isnan(present) || present == value.number || !tunable_is_in_force(kind, subject))
        return;
    g_autofree char *obstacle = retuning_obstacle(&retuning);
    if (obstacle != NULL)
        return;
    retuning_add_edits(&retuning, draft->cure->edits);
    retuning_add_needs(&retuning, draft->cure->needs);
}

static void propose_timeout(const CureDraft *draft, Proposals *fixes, const Subject *subject)
{
    const ConsumerSpec *spec = subject->spec;
    const Micros session = spec_session(subject->scenario, spec);
    const double enough_us = HEADROOM * (double)draft->trials->longest_absence;
    const bool is_absence = (draft->ways & (WORK_WAYS | SILENT_WAYS)) != 0 && enough_us > 0;
    if (draft->cure->kind == CURE_LONGER_POLL && is_absence && spec->behaviour.has_heartbeat_thread) {
        propose_poll_limit(fixes, 0, subject, enough_us);
        if ((draft->ways & WORK_WAYS) != 0)
            propose_rejoin_limit(fixes, 0, subject, enough_us);
    } else if (draft->cure->kind == CURE_LONGER_SESSION && is_absence && enough_us > (double)session) {
        /* The usual fix raises the poll interval with it, which would take the credit where heartbeats went
         * on. */
        if ((draft->ways & SILENT_WAYS) == 0 && spec->behaviour.has_heartbeat_thread)
            propose_number(fixes, 0, subject, session_key(spec),
                           micros_align_up(micros_round(enough_us), 0, 5 * SECOND) / MILLISECOND);
        else
            propose_session(fixes, 0, subject, micros_round(enough_us));
    } else if (draft->cure->kind == CURE_LONGER_SESSION && (draft->ways & BROKER_WAYS) != 0 &&
               session < USUAL_SESSION) {
        propose_session(fixes, 0, subject, USUAL_SESSION);
    } else if (draft->cure->kind == CURE_SHORTER_SESSION &&
               (draft->replay->readings[0].staging->ways & WAY_BIT(WAY_CRASH)) != 0 &&
               session > QUICK_SESSION && spec->settings.group_protocol == PROTOCOL_CLASSIC) {
        propose_session(fixes, 0, subject, QUICK_SESSION);
    }
}

static void propose_for_work(const CureDraft *draft, Proposals *fixes, const Subject *subject)
{
    const Micros longest = draft->trials->longest_absence;
    const CureKind kind = draft->cure->kind;
    if (kind == CURE_SMALLER_BATCH && longest > 0)
        propose_smaller_batch(fixes, 0, subject,
                              BATCH_SHARE * (double)spec_poll_limit(subject->spec) / (double)longest);
    else if (kind == CURE_PAUSED_RETRY && (draft->ways & WAY_BIT(WAY_BACKOFF)) != 0)
        propose(fixes, 0, subject, "retry/wait", value_of_text("pause"));
    else if (kind == CURE_AWAITING)
        propose_awaiting(fixes, 0, subject);
    else if (kind == CURE_WORKER)
        propose_worker(fixes, 0, subject);
}

static void propose_for_entry(const CureDraft *draft, Proposals *fixes, const Subject *subject)
{
    const GroupIncident *incident = draft->replay->incident;
    const CureKind kind = draft->cure->kind;
    const bool is_doubled = has_logged_fault(incident, FAULT_DOUBLED);
    const bool is_clash = is_doubled || incident->cause == CAUSED_BY_FENCING;
    const char *id = subject->settings->instance_id;
    if (kind == CURE_OWN_ID && id != NULL && !g_str_equal(id, "{name}"))
        propose(fixes, 0, subject, "group.instance.id", value_of_text("{name}"));
    else if (kind == CURE_UPGRADE && is_doubled)
        propose_upgrade(fixes, 0, subject);
    else if (kind == CURE_PLAIN_ASSIGNOR && is_doubled)
        propose_as_tune(draft, subject, TUNE_ASSIGNOR, (TunedValue){.number = ASSIGNOR_RANGE});
    else if (kind == CURE_LONGER_POLL || kind == CURE_LONGER_SESSION || kind == CURE_SHORTER_SESSION)
        propose_timeout(draft, fixes, subject);
    else if (kind >= CURE_SMALLER_BATCH && kind <= CURE_WORKER && (draft->ways & WORK_WAYS) != 0)
        propose_for_work(draft, fixes, subject);
    else if (kind == CURE_STATIC_IDS && restarts_in_place(draft->replay) && (draft->ways & BROKER_WAYS) == 0)
        propose_as_tune(draft, subject, TUNE_STATIC_IDS, (TunedValue){.number = STATIC_IDS_ON});
    else if (kind == CURE_COOPERATIVE && !is_clash &&
             !assignor_list_is_cooperative(&subject->settings->assignors))
        propose_as_tune(draft, subject, TUNE_ASSIGNOR, (TunedValue){.number = ASSIGNOR_COOPERATIVE_STICKY});
    else if (kind == CURE_CONSUMER_PROTOCOL && !is_clash)
        propose_as_tune(draft, subject, TUNE_PROTOCOL,
                        (TunedValue){.number = PROTOCOL_CONSUMER, {"consumer"}});
}

void cure_propose(IncidentCure *cure, const IncidentReplay *replay, const ReplayReading *reading,
                  const CureTrials *trials)
{
    Document *document = reading->staging->document;
    g_autoptr(Scenario) scenario = scenario_read(document, NULL);
    if (scenario == NULL)
        return;
    /* A fix reads only the settings of its check, so this one makes no runs. */
    CheckedService service = {
        .document = document, .scenario = scenario, .calm_document = document, .calm = scenario};
    ServiceCheck check = {.options = &(CheckOptions){0}, .given = document, .service = &service};
    CureDraft draft = {cure, replay, trials, .ways = reading->staging->ways};
    for (OptionKind kind = 0; kind < OPTION_COUNT; kind++)
        draft.options[kind] = protocol_option_make_bare(document, scenario, kind);
    for (int entry = 0; entry < scenario->entry_count; entry++) {
        const Subject subject = subject_of(&check, entry);
        Proposals fixes = {.finding = &(Finding){0}, .edits_by_rank = {cure->edits}};
        propose_for_entry(&draft, &fixes, &subject);
        if (fixes.remarks[0] != NULL)
            text_list_add_once(cure->needs, fixes.remarks[0]);
        g_free(fixes.remarks[0]);
    }
    for (OptionKind kind = 0; kind < OPTION_COUNT; kind++)
        protocol_option_clear(&draft.options[kind]);
}
