#include "study/caveats/rare_work.h"

#include "engine/units.h"
#include "model/attempts.h"
#include "run/arrival_maps.h"
#include "scenario/in_force.h"

/* Settings that bring GC pauses or slow records: an entry's own, or those that an event gives it. */
typedef struct RareSource {
    const EntrySpec *entry;
    const ConsumerSpec *spec;
    const EventSpec *event; /* NULL for the entry's own */
    bool *has_paused;       /* by kind of GC; NULL without GC pauses */
    GHashTable *partitions; /* that the entry held in the measured time; NULL without slow records */
} RareSource;

/* How far the group got in one partition. */
typedef struct ReadOffsets {
    int64_t first; /* where the group began to read */
    int64_t committed_in_warmup;
    int64_t committed;
} ReadOffsets;

struct RareWork {
    const Scenario *scenario;
    GArray *sources;
    ReadOffsets *group_partitions;
};

static RareSource *source_at(const RareWork *rare, guint index)
{
    return &g_array_index(rare->sources, RareSource, index);
}

static void clear_source(void *memory)
{
    RareSource *source = memory;
    g_free(source->has_paused);
    g_clear_pointer(&source->partitions, g_hash_table_unref);
}

static bool have_same_gc(const ConsumerSpec *a, const ConsumerSpec *b)
{
    bool same = a->gc_count == b->gc_count;
    for (int i = 0; same && i < a->gc_count; i++)
        same = a->gc[i].every.mean_us == b->gc[i].every.mean_us &&
               a->gc[i].pause.mean_us == b->gc[i].pause.mean_us;
    return same;
}

/* What an event leaves as it was is watched once, as the entry's. */
static void add_source(GArray *sources, const EntrySpec *entry, const EventSpec *event)
{
    const ConsumerSpec *spec = event != NULL ? event->spec : entry->spec;
    bool has_new_gc = spec->gc_count > 0;
    bool has_new_slow_records = spec->work.slow_share > 0;
    for (guint i = 0; event != NULL && i < sources->len; i++) {
        const RareSource *earlier = &g_array_index(sources, RareSource, i);
        if (earlier->entry != entry)
            continue;
        has_new_gc &= !have_same_gc(earlier->spec, spec);
        has_new_slow_records &= earlier->spec->work.slow_share != spec->work.slow_share ||
                                earlier->spec->work.slow.mean_us != spec->work.slow.mean_us;
    }
    const RareSource source = {entry, spec, event, has_new_gc ? g_new0(bool, (size_t)spec->gc_count) : NULL,
                               has_new_slow_records ? g_hash_table_new(NULL, NULL) : NULL};
    if (has_new_gc || has_new_slow_records)
        g_array_append_val(sources, source);
}

RareWork *rare_work_new(const Scenario *scenario)
{
    g_autoptr(GArray) sources = g_array_new(FALSE, FALSE, sizeof(RareSource));
    g_array_set_clear_func(sources, clear_source);
    for (int i = 0; i < scenario->entry_count; i++)
        add_source(sources, &scenario->entries[i], NULL);
    for (const EventSpec *event = scenario->events; event < scenario->events + scenario->event_count; event++)
        if (event->has_own_spec)
            add_source(sources, scenario_process_of(scenario, event->first_consumer)->entry, event);
    bool has_any = sources->len > 0;
    for (int i = 0; i < scenario->topic_count; i++)
        has_any |= scenario->topics[i].poison_count > 0;
    if (!has_any)
        return NULL;
    RareWork *rare = g_new(RareWork, 1);
    *rare = (RareWork){scenario, g_steal_pointer(&sources),
                       g_new0(ReadOffsets, (size_t)scenario->group_partition_count)};
    return rare;
}

void rare_work_free(RareWork *rare)
{
    g_array_unref(rare->sources);
    g_free(rare->group_partitions);
    g_free(rare);
}

static Micros usual_pause(const GcSpec *gc)
{
    return distribution_quantile(&gc->pause, 0.5);
}

/* The trace does not name a pause's kind, so its length tells. One from the short half of a kind is no test
 * of that kind, and neither is one that the run ends in before the session could. */
static void note_pause(const Scenario *scenario, RareSource *source, const TraceEvent *pause)
{
    if (pause->at + pause->length < scenario->warmup ||
        pause->at + MIN(pause->length, spec_session(scenario, source->spec)) >= scenario->duration)
        return;
    for (int i = 0; i < source->spec->gc_count; i++) {
        const GcSpec *gc = &source->spec->gc[i];
        source->has_paused[i] =
            source->has_paused[i] || (pause->length >= usual_pause(gc) &&
                                      pause->length <= distribution_quantile(&gc->pause, 1 - 1e-12));
    }
}

static void note_holding(const Scenario *scenario, RareSource *source, const TraceEvent *event)
{
    for (int i = 0; i < partition_list_count(event->partitions); i++) {
        if (event->kind == TRACE_ASSIGNED)
            g_hash_table_add(source->partitions, GINT_TO_POINTER(event->partitions->ids[i]));
        else if (event->at < scenario->warmup)
            g_hash_table_remove(source->partitions, GINT_TO_POINTER(event->partitions->ids[i]));
    }
}

static void note_offsets(RareWork *rare, const TraceEvent *event)
{
    for (int i = 0; i < event->offset_count; i++) {
        const PartitionOffset at = event->offsets[i];
        if (!topic_set_has(&rare->scenario->groups[event->group].topics,
                           rare->scenario->topic_of_partition[at.partition]))
            continue;
        ReadOffsets *group_partition =
            &rare->group_partitions[scenario_group_partition(rare->scenario, event->group, at.partition)];
        if (event->kind == TRACE_OFFSET_RESET) {
            group_partition->first = group_partition->committed > 0 ? group_partition->first : at.offset;
            continue;
        }
        group_partition->committed = MAX(group_partition->committed, at.offset);
        if (event->at <= rare->scenario->warmup)
            group_partition->committed_in_warmup = group_partition->committed;
    }
}

void rare_work_event(RareWork *rare, const TraceEvent *event, bool hits_work)
{
    const bool is_gc = event->kind == TRACE_PAUSED && event->cause == CAUSE_GC && hits_work;
    const bool is_move =
        event->kind == TRACE_ASSIGNED || event->kind == TRACE_REVOKED || event->kind == TRACE_LOST;
    if (event->kind == TRACE_OFFSET_RESET || event->kind == TRACE_COMMITTED)
        note_offsets(rare, event);
    for (guint i = 0; (is_gc || is_move) && i < rare->sources->len; i++) {
        RareSource *source = source_at(rare, i);
        if (source->entry != scenario_process_of(rare->scenario, event->consumer)->entry)
            continue;
        if (is_gc && source->has_paused != NULL && (source->event == NULL || source->event->at <= event->at))
            note_pause(rare->scenario, source, event);
        if (is_move && source->partitions != NULL)
            note_holding(rare->scenario, source, event);
    }
}

/* One group partition of a run that has ended. The trace does not tell of single records, since fast-forward
 * passes over them. But which records are slow, and when each arrives, follow from the seed, so they are
 * worked out again here and compared with how far the group got. */
typedef struct ReplayedPartition {
    const Scenario *scenario;
    const ReadOffsets *offsets_read;
    Arrivals log;
    int64_t end; /* of the records that the group can have begun */
} ReplayedPartition;

/* A client without a heartbeat thread has no poll timeout, and loses its session instead. */
static bool has_passed_poll_limit(const Scenario *scenario, const RunResult *result)
{
    for (int i = 0; i < scenario->entry_count; i++)
        if (!scenario->entries[i].spec->behaviour.has_heartbeat_thread &&
            result->metrics[METRIC_SESSION_EXPIRIES] > 0)
            return true;
    return result->metrics[METRIC_POLL_TIMEOUTS] > 0;
}

static ReplayedPartition replay_partition(const RareWork *rare, const RunResult *result, int group,
                                          int partition)
{
    const Scenario *scenario = rare->scenario;
    ReplayedPartition replayed = {
        .scenario = scenario,
        .offsets_read = &rare->group_partitions[scenario_group_partition(scenario, group, partition)]};
    arrival_map_init(&replayed.log, scenario, result->seed, partition);
    /* A group that is merely behind has got about as far as its commits. One that hangs has got further. */
    const bool is_merely_behind =
        verdict_has(&result->verdict, VERDICT_BEHIND) && !has_passed_poll_limit(scenario, result) &&
        !verdict_has(&result->verdict, VERDICT_STALLED) && !verdict_has(&result->verdict, VERDICT_BLOCKED);
    replayed.end = is_merely_behind ? replayed.offsets_read->committed
                                    : arrivals_count(&replayed.log, scenario->duration - 1);
    return replayed;
}

/* The record must not be over in the warm-up, and must end or reach the poll limit before the run ends. */
static bool is_met(ReplayedPartition *replayed, int64_t offset, Micros takes, Micros poll_limit)
{
    if (offset < replayed->offsets_read->first || offset >= replayed->end)
        return false;
    const Micros arrival = MAX(arrivals_time(&replayed->log, offset), 0);
    const bool is_over_in_warmup =
        arrival + takes < replayed->scenario->warmup &&
        (replayed->log.backlog == 0 || offset < replayed->offsets_read->committed_in_warmup);
    return !is_over_in_warmup && arrival + MIN(takes, poll_limit) < replayed->scenario->duration;
}

static bool meets_slow_record(ReplayedPartition *replayed, const RareSource *source, Work work)
{
    /* Poison records are told of apart. */
    work.poison_count = 0;
    OffsetRange rest = {replayed->offsets_read->first, replayed->end};
    if (source->event != NULL)
        rest.first = MAX(rest.first, arrivals_count(&replayed->log, source->event->at));
    for (; rest.first < rest.end; rest.first++) {
        rest.first = work_next_unusual(&work, rest);
        if (rest.first < rest.end &&
            is_met(replayed, rest.first, work_of_record(&work, rest.first), spec_poll_limit(source->spec)))
            return true;
    }
    return false;
}

static bool has_met_slow_record(const RareWork *rare, const RunResult *result, const RareSource *source)
{
    const Scenario *scenario = rare->scenario;
    const int group = scenario_group_of(scenario, source->spec, source->entry->first_consumer);
    bool has_met = false;
    for (int partition = 0; partition < scenario->partition_count && !has_met; partition++) {
        if (!g_hash_table_contains(source->partitions, GINT_TO_POINTER(partition)) ||
            !topic_set_has(&source->spec->topics, scenario->topic_of_partition[partition]))
            continue;
        ReplayedPartition replayed = replay_partition(rare, result, group, partition);
        has_met = meets_slow_record(
            &replayed, source,
            attempts_first_work_by_seed(scenario, result->seed, partition,
                                        scenario_work_of(scenario, source->spec, partition)));
        arrivals_clear(&replayed.log);
    }
    return has_met;
}

static bool has_met_poison(const RareWork *rare, const RunResult *result, const PoisonRecord *poison)
{
    const Scenario *scenario = rare->scenario;
    const int topic = scenario->topic_of_partition[poison->partition];
    /* A record that fails may hold its partition from the warm-up on. */
    const Blockage *blockage = &result->accounts.blockage;
    if (blockage->known && blockage->partition == poison->partition && blockage->offset <= poison->offset &&
        poison->offset < blockage->offset + blockage->records)
        return true;
    Micros poll_limit = NEVER;
    for (int i = 0; i < scenario->entry_count; i++)
        if (topic_set_has(&scenario->entries[i].spec->topics, topic))
            poll_limit = MIN(poll_limit, spec_poll_limit(scenario->entries[i].spec));
    bool has_met = false;
    for (int group = 0; group < scenario->group_count && !has_met; group++) {
        if (!topic_set_has(&scenario->groups[group].topics, topic))
            continue;
        ReplayedPartition replayed = replay_partition(rare, result, group, poison->partition);
        has_met = is_met(&replayed, poison->offset, MAX(poison->takes, 0), poll_limit);
        arrivals_clear(&replayed.log);
    }
    return has_met;
}

static void tell_missed_of_source(const RareWork *rare, const RunResult *result, const RareSource *source,
                                  GPtrArray *texts)
{
    g_autofree char *place = source->event != NULL ? g_strdup_printf("events/%d/set", source->event->number)
                                                   : g_strconcat("consumers/", source->entry->name, NULL);
    for (int i = 0; source->has_paused != NULL && i < source->spec->gc_count; i++) {
        g_autofree char *kind = source->spec->gc_count > 1 ? g_strdup_printf("gc/%d", i) : g_strdup("gc");
        if (!source->has_paused[i])
            g_ptr_array_add(
                texts, g_strdup_printf("%s/%s: no GC pause of its usual length, %s, was played in "
                                       "the measured time; a longer run would meet one",
                                       place, kind, units_readable(usual_pause(&source->spec->gc[i])).text));
    }
    if (source->partitions != NULL && !has_met_slow_record(rare, result, source))
        g_ptr_array_add(texts, g_strdup_printf("%s/slow_records: no slow record was played in the measured "
                                               "time; a longer run would meet one",
                                               place));
}

void rare_work_tell_missed(const RareWork *rare, const RunResult *result, GPtrArray *texts)
{
    const Scenario *scenario = rare->scenario;
    for (guint i = 0; i < rare->sources->len; i++)
        tell_missed_of_source(rare, result, source_at(rare, i), texts);
    for (const TopicSpec *topic = scenario->topics; topic < scenario->topics + scenario->topic_count; topic++)
        for (int i = 0; i < topic->poison_count; i++)
            if (!has_met_poison(rare, result, &topic->poison[i]))
                g_ptr_array_add(
                    texts, g_strdup_printf("topics/%s/poison: the record at offset %s of partition "
                                           "%d was not played in the measured time",
                                           topic->name, units_count((double)topic->poison[i].offset).text,
                                           topic->poison[i].partition - topic->first_partition));
}
