#include "diagnose/staging/cast.h"

#include "diagnose/staging/aliases.h"
#include "diagnose/staging/ways.h"
#include "scenario/scenario_limits.h"

/* The threads of one process begin no further apart than this. */
#define THREADS_TOGETHER (30 * SECOND)

/* A process that no line shows to have closed is taken to close this long before its successor starts. */
#define CLOSING_TIME (500 * MILLISECOND)

/* The group's size is read off its first few rebalances. */
enum { ROUNDS_FOR_SIZE = 20 };

typedef struct LifePlace {
    int process;
    int thread;
} LifePlace;

typedef struct Casting {
    ReplayCast *cast;
    LifePlace *places;  /* by life */
    GPtrArray **faults; /* by life: its CastFaults, or NULL */
    GQueue open;        /* of CastFault: the absences from which no log shows a return */
    GHashTable *latest; /* by pod: its last process */
    const int *owners;  /* by life, as aliases_find gives them */
} Casting;

const Clue *life_find_clue(const MemberLife *life, ClueKind kind, Micros from)
{
    for (guint i = clues_find_time(life->clues, from); i < life->clues->len; i++)
        if (((const Clue *)life->clues->pdata[i])->kind == kind)
            return life->clues->pdata[i];
    return NULL;
}

/* A client is made some time before it first polls. */
static Micros first_join(const MemberLife *life)
{
    for (guint i = 0; i < life->clues->len; i++) {
        const Clue *clue = life->clues->pdata[i];
        if (clue->kind == CLUE_JOINING || clue->kind == CLUE_MEMBER_NEW)
            return clue->at;
        if (clue->kind == CLUE_JOINED || clue->kind == CLUE_ASSIGNED || clue->kind == CLUE_EPOCH)
            break;
    }
    return life->from;
}

static Micros beginning_of(const MemberLife *life)
{
    return life->was_running ? -NEVER : first_join(life);
}

static int compare_beginnings(const void *a, const void *b, void *incident)
{
    const Micros left = beginning_of(incident_life(incident, *(const int *)a));
    const Micros right = beginning_of(incident_life(incident, *(const int *)b));
    return (left > right) - (left < right);
}

static void list_cast_faults(Casting *casting)
{
    const GroupIncident *incident = casting->cast->incident;
    g_array_set_size(casting->cast->faults, incident->faults->len);
    for (guint i = 0; i < incident->faults->len; i++) {
        const IncidentFault *logged = incident_fault(incident, i);
        CastFault *fault = cast_fault(casting->cast, i);
        *fault = (CastFault){logged, NOT_LOGGED, .is_of_work = fault_is_of_work(logged->kind),
                             .struck = logged->removed != NEVER ? logged->removed : logged->seen,
                             .until = logged->until};
        /* The end of these two is the start of another pod. */
        if (logged->kind == FAULT_LOG_ENDS || logged->kind == FAULT_NEVER_BACK)
            fault->until = NEVER;
        if (logged->life == NOT_LOGGED)
            continue;
        if (casting->faults[logged->life] == NULL)
            casting->faults[logged->life] = g_ptr_array_new();
        g_ptr_array_add(casting->faults[logged->life], fault);
        if (fault_is_absence(logged->kind) && fault->until == NEVER &&
            (!incident_life(incident, logged->life)->logs_joins ||
             incident_member_of(incident, logged->life)->pod == NOT_LOGGED))
            g_queue_push_tail(&casting->open, fault);
    }
}

/* A new member id that no log accounts for is taken for the return of whoever has been out for longest. */
static bool continues_absentee(Casting *casting, int number)
{
    const GroupIncident *incident = casting->cast->incident;
    const MemberLife *life = incident_life(incident, number);
    const IncidentMember *member = incident_member(incident, life->member);
    for (GList *link = casting->open.head; link != NULL && member->pod == NOT_LOGGED && !life->was_running;
         link = link->next) {
        CastFault *fault = link->data;
        const LifePlace place = casting->places[fault->logged->life];
        if (fault->struck > life->from + SECOND / 10)
            break;
        if (place.process == NOT_LOGGED ||
            incident_member_of(incident, fault->logged->life)->instance_id != member->instance_id)
            continue;
        fault->until = life->from;
        casting->places[number] = place;
        if (place.thread == 0)
            cast_process(casting->cast, place.process)->last_life = number;
        g_queue_delete_link(&casting->open, link);
        return true;
    }
    return false;
}

static bool is_further_thread(Casting *casting, int number)
{
    const GroupIncident *incident = casting->cast->incident;
    const MemberLife *life = incident_life(incident, number);
    const IncidentMember *member = incident_member(incident, life->member);
    const int latest = table_number(casting->latest, GINT_TO_POINTER(member->pod));
    if (member->pod == NOT_LOGGED || latest == NOT_LOGGED)
        return false;
    CastProcess *process = cast_process(casting->cast, latest);
    const MemberLife *first = incident_life(incident, process->last_life);
    if (process->member == member || beginning_of(life) - beginning_of(first) > THREADS_TOGETHER ||
        (first->until <= life->from && !life->was_running))
        return false;
    casting->places[number] = (LifePlace){latest, process->threads++};
    return true;
}

/* Where a file's consumers cannot be told apart, their member ids stand for them. */
static bool is_cast(const GroupIncident *incident, const MemberLife *life)
{
    const int pod = incident_member(incident, life->member)->pod;
    const Micros last =
        life->clues->len > 0 ? ((const Clue *)life->clues->pdata[life->clues->len - 1])->at : life->from;
    return (life->was_running || life->from <= incident->end) && MAX(life->until, last) >= incident->start &&
           (life->next == NOT_LOGGED || incident_life(incident, life->next)->from > incident->start ||
            last >= incident->start) &&
           (pod == NOT_LOGGED || !evidence_pod(incident->evidence, pod)->is_mixed ||
            incident->members->len == 1);
}

/* The coordinator's word on when a process first joined is better than its own first line. */
static void cast_alias(const Casting *casting, int number)
{
    const GroupIncident *incident = casting->cast->incident;
    const MemberLife *life = incident_life(incident, number);
    const LifePlace place = casting->places[casting->owners[number]];
    if (place.process == NOT_LOGGED)
        return;
    CastProcess *process = cast_process(casting->cast, place.process);
    casting->places[number] = place;
    if (place.thread > 0)
        return;
    if (process->alias == NOT_LOGGED && ABS(life->from - process->from) < THREADS_TOGETHER / 10) {
        process->from = life->from;
        process->was_running = life->from < incident->start;
    }
    process->alias = number;
    if (process->instance == NULL)
        process->instance = incident_member(incident, life->member)->instance_id;
}

static void cast_life(Casting *casting, int number)
{
    ReplayCast *cast = casting->cast;
    const MemberLife *life = incident_life(cast->incident, number);
    const IncidentMember *member = incident_member(cast->incident, life->member);
    if (casting->owners[number] != NOT_LOGGED || !is_cast(cast->incident, life) ||
        continues_absentee(casting, number) || is_further_thread(casting, number))
        return;
    const CastProcess process = {member,
                                 number,
                                 1,
                                 first_join(life),
                                 beginning_of(life) < cast->incident->start,
                                 NEVER,
                                 NEVER,
                                 .next = NEVER,
                                 .instance = member->instance_id,
                                 .alias = NOT_LOGGED};
    casting->places[number] = (LifePlace){(int)cast->processes->len, 0};
    table_set_number(casting->latest, GINT_TO_POINTER(member->pod), (int)cast->processes->len);
    g_array_append_val(cast->processes, process);
}

/* The coordinator's word that it left, unless that was for a poll timeout or it joined again. */
static const Clue *final_leave(const MemberLife *life, const CastFault *last_fault)
{
    for (guint i = life->clues->len; i > 0; i--) {
        const Clue *clue = life->clues->pdata[i - 1];
        if (clue->kind == CLUE_MEMBER_NEW || clue->kind == CLUE_JOINED)
            break;
        if (clue->kind == CLUE_MEMBER_LEFT && clue->motive != MOTIVE_POLL_TIMEOUT &&
            (last_fault == NULL || !last_fault->is_of_work || ABS(last_fault->struck - clue->at) > SECOND))
            return clue;
    }
    return NULL;
}

static void settle_end(const Casting *casting, CastProcess *process)
{
    const GroupIncident *incident = casting->cast->incident;
    const MemberLife *life = incident_life(incident, process->last_life);
    const GPtrArray *faults = casting->faults[process->last_life];
    if (faults == NULL && process->alias != NOT_LOGGED)
        faults = casting->faults[process->alias];
    const CastFault *last = faults != NULL ? faults->pdata[faults->len - 1] : NULL;
    const Clue *leave =
        final_leave(process->alias != NOT_LOGGED ? incident_life(incident, process->alias) : life, last);
    const Micros next = life->next != NOT_LOGGED ? first_join(incident_life(incident, life->next)) : NEVER;
    if (last != NULL && last->logged->kind == FAULT_FENCED) {
        process->over = last->logged->seen;
    } else if (last != NULL && last->ways == WAY_BIT(WAY_CRASH) &&
               (last->until == NEVER || fault_cause(last->logged->kind) == CAUSED_BY_CRASH)) {
        const Micros session = MIN(process->member->session_timeout, casting->cast->most_session);
        const Micros onset = last->logged->at < last->logged->seen || session > HOUR ? last->logged->at
                                                                                     : last->struck - session;
        process->over = MIN(MAX(onset, process->was_running ? onset : process->from), next);
    } else if (leave != NULL || life->closing != NULL) {
        process->over = process->stopped = leave != NULL ? leave->at : life->closing->at;
    } else if (next != NEVER || (life->until != NEVER && (last == NULL || last->until != NEVER))) {
        process->over = process->stopped = MIN(life->until, next) - CLOSING_TIME;
    }
}

static int members_present(const ReplayCast *cast, Micros time)
{
    int present = 0;
    for (int i = 0; i < (int)cast->processes->len; i++) {
        const CastProcess *process = cast_process(cast, i);
        const bool lingers = process->instance != NULL;
        if ((process->was_running || process->from <= time) && (time < process->over || lingers))
            present += process->threads;
    }
    for (guint i = 0; i < cast->faults->len && cast_fault(cast, i)->struck <= time + SECOND; i++) {
        const CastFault *fault = cast_fault(cast, i);
        present -= fault->process != NOT_LOGGED && fault->ways != 0 && fault->struck <= time + SECOND / 10 &&
                   time < fault->until && time < cast_process(cast, fault->process)->over;
    }
    return present;
}

/* A member that is never in trouble may be in no line of the coordinator's, and is there all the same. */
static void add_unseen_members(ReplayCast *cast)
{
    const GroupIncident *incident = cast->incident;
    int unseen = cast->processes->len == 0;
    int looked_at = 0;
    for (int i = 0; i < (int)incident->rounds->len && looked_at < ROUNDS_FOR_SIZE; i++) {
        const IncidentRound *round = incident_round(incident, i);
        cast->is_size_known |= round->is_size_exact;
        if (i == 0 && (round->end_cause == CAUSE_INITIAL_DELAY || round->generation == 1))
            looked_at = round->is_size_exact || round->is_inferred ? ROUNDS_FOR_SIZE : 0;
        else if (incident_covers(incident, round->joined) && ++looked_at > 0)
            unseen = MAX(unseen, round->members - members_present(cast, round->joined));
    }
    const int threads = cast->processes->len > 0 ? cast_process(cast, 0)->threads : 1;
    const char *instance = cast->processes->len > 0 && cast_process(cast, 0)->instance != NULL ? "" : NULL;
    const int added = (MIN(unseen, LIMIT_CONSUMERS) + threads - 1) / threads;
    const CastProcess process = {NULL,  NOT_LOGGED, threads,       incident->start,      true,
                                 NEVER, NEVER,      .next = NEVER, .instance = instance, .alias = NOT_LOGGED};
    for (int i = 0; i < added; i++)
        g_array_prepend_val(cast->processes, process);
    for (guint i = 0; i < cast->faults->len; i++)
        cast_fault(cast, i)->process += cast_fault(cast, i)->process != NOT_LOGGED ? added : 0;
    cast->was_running |= added > 0;
}

/* Not every client logs its static id. One that was fenced has one all the same, and so has whoever fenced
 * it, which is taken to be the process that started last before that. */
static void find_twin(const ReplayCast *cast, const CastFault *fault)
{
    CastProcess *victim = cast_process(cast, fault->process);
    CastProcess *twin = NULL;
    for (int i = 0; i < (int)cast->processes->len; i++) {
        CastProcess *other = cast_process(cast, i);
        if (other == victim || (!other->was_running && other->from > fault->struck + SECOND) ||
            other->stopped < fault->struck - SECOND)
            continue;
        if (other->instance != NULL && other->instance == victim->instance)
            return;
        twin = other;
    }
    for (int i = 0; i < (int)cast->processes->len; i++) {
        CastProcess *other = cast_process(cast, i);
        if (other->instance == NULL && other->member != NULL && other->member->config == NULL)
            other->instance = other->member->name;
    }
    if (twin != NULL && twin->member != NULL && twin->member->config == NULL)
        twin->instance = victim->instance;
}

static void settle_processes(const Casting *casting)
{
    ReplayCast *cast = casting->cast;
    for (int i = 0; i < (int)cast->processes->len; i++) {
        settle_end(casting, cast_process(cast, i));
        cast->was_running |= cast_process(cast, i)->was_running;
    }
    add_unseen_members(cast);
    for (guint i = 0; i < cast->faults->len; i++)
        if (cast_fault(cast, i)->logged->kind == FAULT_FENCED && cast_fault(cast, i)->process != NOT_LOGGED)
            find_twin(cast, cast_fault(cast, i));
}

ReplayCast *replay_cast_new(const GroupIncident *incident)
{
    const guint lives = incident->lives->len;
    ReplayCast *cast = g_new(ReplayCast, 1);
    *cast = (ReplayCast){incident, g_array_new(FALSE, FALSE, sizeof(CastProcess)),
                         g_array_new(FALSE, FALSE, sizeof(CastFault)), .most_session = NEVER,
                         .most_poll_interval = NEVER};
    g_autofree LifePlace *places = g_new0(LifePlace, lives + 1);
    g_autofree GPtrArray **faults = g_new0(GPtrArray *, lives + 1);
    g_autoptr(GHashTable) latest = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) order = g_array_new(FALSE, FALSE, sizeof(int));
    g_autofree int *owners = aliases_find(incident);
    Casting casting = {cast, places, faults, G_QUEUE_INIT, latest, owners};
    for (int i = 0; i < (int)lives; i++) {
        places[i].process = NOT_LOGGED;
        g_array_append_val(order, i);
    }
    g_array_sort_with_data(order, compare_beginnings, (void *)incident);
    list_cast_faults(&casting);
    for (guint i = 0; i < lives; i++)
        cast_life(&casting, g_array_index(order, int, i));
    for (int i = 0; i < (int)lives; i++)
        if (owners[i] != NOT_LOGGED)
            cast_alias(&casting, i);
    for (guint i = 0; i < cast->faults->len; i++) {
        CastFault *fault = cast_fault(cast, i);
        if (fault->logged->life != NOT_LOGGED) {
            fault->process = places[fault->logged->life].process;
            fault->thread = places[fault->logged->life].thread;
        }
        fault->ways = fault_ways(incident, fault);
        fault_bound_timeouts(cast, fault);
    }
    settle_processes(&casting);
    for (guint i = 0; i < lives; i++)
        g_clear_pointer(&faults[i], g_ptr_array_unref);
    g_queue_clear(&casting.open);
    return cast;
}

void replay_cast_free(ReplayCast *cast)
{
    g_array_unref(cast->processes);
    g_array_unref(cast->faults);
    g_free(cast);
}
