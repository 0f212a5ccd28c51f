#include "diagnose/staging/script.h"

#include "diagnose/staging/cues.h"
#include "engine/failure.h"
#include "scenario/in_force.h"

/* A simulated group forms at time 0. One that was running already gets this long for that, as its warm-up. */
#define FORMING (15 * SECOND)

/* A consumer that is told to stop ends its poll first. */
#define STOPPING_TIME (50 * MILLISECOND)

/* So many events fit a scenario's file, whatever they are. */
enum { MOST_CUES = 20000, MOST_MARKED_CUES = 5 };

/* The pods of a new group's first generation can start together, as an entry's do. All that shows is when
 * that generation forms, which is two initial delays later. Returns NEVER if they keep their own times. */
static Micros common_start(const CueSheet *sheet, Micros *formed)
{
    const ReplayCast *cast = sheet->staging->cast;
    const IncidentRound *round = cast->incident->rounds->len > 0 ? incident_round(cast->incident, 0) : NULL;
    if (cast->was_running || sheet->staging->guess.starts_apart || round == NULL || round->joined == NEVER ||
        round->is_kip848 || cast->processes->len < 2 || cast_process(cast, 1)->from > round->joined)
        return NEVER;
    *formed = round->joined;
    return MAX(cast_process(cast, 0)->from,
               round->joined - 2 * sheet->settings->cluster.settings.initial_rebalance_delay);
}

/* An entry's pods all start with its first. One that is not due yet is stopped at once, before it has joined.
 * `starts` gets each entry's time. */
static void cue_processes(const CueSheet *sheet, Micros *starts)
{
    const ReplayCast *cast = sheet->staging->cast;
    const Seating *seating = sheet->staging->seating;
    Micros formed = -NEVER;
    const Micros together = common_start(sheet, &formed);
    for (int i = 0; i < (int)cast->processes->len; i++) {
        const CastProcess *process = cast_process(cast, i);
        const PodSeat *seat = seating_seat(seating, process->seat);
        const bool is_first = seat->first == i;
        const bool starts_itself = is_first && !seating_entry(seating, seat->entry)->is_dormant;
        const Micros from = process->was_running                                            ? -NEVER
                            : is_first && process->from <= formed && process->over > formed ? together
                                                                                            : process->from;
        if (starts_itself)
            starts[seat->entry] = MIN(starts[seat->entry], from);
        if (starts_itself && from > starts[seat->entry] + STOPPING_TIME)
            cues_add(sheet, starts[seat->entry], EVENT_STOP, process->seat);
        /* Should the last process still be there, it is killed. The event is taken out if it finds none. */
        if (!is_first)
            cues_add(sheet, from, EVENT_CRASH, process->seat);
        if (!starts_itself || from > starts[seat->entry] + STOPPING_TIME)
            cues_add(sheet, from, EVENT_START, process->seat);
        if (process->stopped <= cast->incident->end)
            cues_add(
                sheet,
                MAX(MIN(process->stopped, process->next - SECOND / 4) - STOPPING_TIME, from + MILLISECOND),
                EVENT_STOP, process->seat);
    }
}

static int compare_cues(const void *a, const void *b)
{
    const Micros left = ((const ReplayCue *)a)->at;
    const Micros right = ((const ReplayCue *)b)->at;
    return (left > right) - (left < right);
}

static Micros scenario_time(const ReplayStaging *staging, Micros time)
{
    return MAX(time - staging->origin, 0) / MILLISECOND * MILLISECOND;
}

static void write_cue(const CueSheet *sheet, const ReplayCue *cue, Micros duration, int *marked)
{
    const ReplayStaging *staging = sheet->staging;
    const char *pod = cue->seat != NOT_LOGGED ? seating_seat(staging->seating, cue->seat)->name : NULL;
    g_autofree char *who =
        cue->thread != NOT_LOGGED ? g_strdup_printf("%s-t%d", pod, cue->thread) : g_strdup(pod);
    const Micros at = scenario_time(staging, cue->at);
    cJSON *event = json_add_event(json_get(staging->document->json, "events"), at, cue->kind, who);
    if (cue->until != 0)
        json_set(event, "for",
                 json_duration(MAX((cue->until != NEVER ? scenario_time(staging, cue->until) : duration) - at,
                                   MILLISECOND)));
    if (cue->kind == EVENT_SLOW)
        cJSON_AddNumberToObject(event, "factor", cue->factor);
    if (cue->kind == EVENT_BROKER_CRASH || cue->kind == EVENT_BROKER_STOP)
        cJSON_AddStringToObject(event, "broker", "coordinator");
    if (cue->topic != NULL) {
        cJSON_AddStringToObject(event, "topic", cue->topic);
        cJSON_AddNumberToObject(event, "partitions", cue->partitions);
    }
    if ((cue->is_guess || cue->until == NEVER) && *marked < MOST_MARKED_CUES) {
        g_autofree char *id = g_strdup_printf("fault-%d", ++*marked);
        cJSON_AddStringToObject(event, "id", id);
        staging_assume(staging, "events/%s/%s", id,
                       cue->until == NEVER  ? "for"
                       : cue->topic != NULL ? "partitions"
                                            : "do");
    }
}

static void add_rate_step(cJSON *steps, Micros at, double rate)
{
    cJSON *step = cJSON_CreateArray();
    cJSON_AddItemToArray(step, json_duration(at));
    cJSON_AddItemToArray(step, cJSON_CreateNumber(rate));
    cJSON_AddItemToArray(steps, step);
}

/* A batch is full only if records wait. So as each slowing begins, enough come at once for every consumer. */
static void fill_batches(const CueSheet *sheet)
{
    const ReplayStaging *staging = sheet->staging;
    for (cJSON *topic = json_get(staging->document->json, "topics")->child; topic != NULL;
         topic = topic->next) {
        const double usual = cJSON_GetNumberValue(json_get(topic, "rate"));
        cJSON *curve = cJSON_CreateObject();
        cJSON *steps = cJSON_AddArrayToObject(curve, "steps");
        Micros free_from = MILLISECOND;
        add_rate_step(steps, 0, usual);
        for (guint i = 0; i < sheet->cues->len; i++) {
            const ReplayCue *cue = &g_array_index(sheet->cues, ReplayCue, i);
            const Micros at = scenario_time(staging, cue->at);
            if (cue->kind != EVENT_SLOW || at < free_from)
                continue;
            add_rate_step(
                steps, at,
                ceil(2.0 * (double)cue->batch * staging->seating->consumers / sheet->settings->topic_count) /
                    micros_to_seconds(MILLISECOND));
            add_rate_step(steps, at + MILLISECOND, usual);
            free_from = at + 2 * MILLISECOND;
        }
        json_set(topic, "rate", curve);
    }
}

static void set_clock(const CueSheet *sheet, const Micros *starts)
{
    ReplayStaging *staging = sheet->staging;
    cJSON *json = staging->document->json;
    Micros first = staging->cast->incident->start + FORMING;
    for (guint i = 0; i < sheet->cues->len && staging->cast->was_running; i++)
        if (g_array_index(sheet->cues, ReplayCue, i).at > -NEVER / 2)
            first = MIN(first, g_array_index(sheet->cues, ReplayCue, i).at);
    for (int i = 0; i < (int)staging->seating->entries->len && staging->cast->was_running; i++)
        first = starts[i] > -NEVER ? MIN(first, starts[i]) : first;
    staging->origin = first - FORMING;
    if (staging->cast->was_running)
        json_set(json, "warmup", json_duration(FORMING));
    else
        cJSON_DeleteItemFromObjectCaseSensitive(json, "warmup");
    staging->tolerance = 5 * SECOND;
    for (int i = 0; i < sheet->settings->entry_count; i++)
        staging->tolerance =
            MAX(staging->tolerance,
                spec_heartbeat(sheet->settings, sheet->settings->entries[i].spec) + 2 * SECOND);
    for (int i = 0; i < (int)staging->seating->entries->len; i++)
        if (starts[i] != NEVER && scenario_time(staging, starts[i]) > 0)
            json_set(json_get(json_get(json, "consumers"), seating_entry(staging->seating, i)->name), "start",
                     json_duration(scenario_time(staging, starts[i])));
}

bool script_write(ReplayStaging *staging, const Scenario *settings, GError **error)
{
    g_autoptr(GArray) cues = g_array_new(FALSE, FALSE, sizeof(ReplayCue));
    g_autofree Micros *starts = g_new0(Micros, staging->seating->entries->len + 1);
    const CueSheet sheet = {staging, settings, cues};
    for (guint i = 0; i < staging->seating->entries->len; i++)
        starts[i] = NEVER;
    cue_processes(&sheet, starts);
    cues_add_faults(&sheet);
    if (cues->len > MOST_CUES)
        return refuse(error, "it has more than the limit of %s starts, stops and faults",
                      units_count(MOST_CUES).text);
    g_array_sort(cues, compare_cues);
    set_clock(&sheet, starts);
    const Micros duration = micros_align_up(
        MAX(staging->cast->incident->end - staging->origin, FORMING) + staging->tolerance, 0, SECOND);
    json_set(staging->document->json, "duration", json_duration(duration));
    cJSON_AddArrayToObject(staging->document->json, "events");
    int marked = 0;
    for (guint i = 0; i < cues->len; i++)
        write_cue(&sheet, &g_array_index(cues, ReplayCue, i), duration, &marked);
    if ((staging->ways & WAY_BIT(WAY_SLOW_BATCH)) != 0)
        fill_batches(&sheet);
    return true;
}
