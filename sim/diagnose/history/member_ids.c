#include "diagnose/history/member_ids.h"

#include "diagnose/history/id_matching.h"
#include "diagnose/history/members.h"

#include <string.h>

/* A classic member id is its instance id or its client id, a hyphen, and a UUID. */
enum { UUID_SUFFIX = 37 };

typedef struct Attaching {
    GroupIncident *incident;
    GHashTable *owners;
    GHashTable *statics; /* members by their instance ids */
    GHashTable *states;  /* by member id: the line by which it last came or went */
    GQueue vacated;      /* members without logs whose ids are gone */
} Attaching;

static char *stem_of(const char *id)
{
    return g_strndup(id, strlen(id) > UUID_SUFFIX ? strlen(id) - UUID_SUFFIX : 0);
}

static Release guess_client(const char *id)
{
    Release client = {0};
    for (const ClientFamily *const *family = CLIENT_FAMILIES; *family != NULL; family++)
        if ((*family)->log->lines != NULL && strstr(id, (*family)->log->lines->default_client_id) != NULL)
            client = release_default_of(*family);
    return client;
}

static int life_at(const GroupIncident *incident, int member, Micros time)
{
    int life = incident_member(incident, member)->last_life;
    for (int i = life; i >= 0 && incident_life(incident, life)->from > time; i--)
        if (incident_life(incident, i)->member == member)
            life = i;
    return life;
}

static int adopt_id(Attaching *attaching, const Clue *clue)
{
    GroupIncident *incident = attaching->incident;
    g_autofree char *stem = stem_of(clue->member_id);
    int member = table_number(attaching->statics, clue->instance != NULL ? clue->instance : stem);
    const bool is_new = clue->kind == CLUE_MEMBER_NEW;
    if (member != NOT_LOGGED && (!is_new || incident_member(incident, member)->pod != NOT_LOGGED))
        return life_at(incident, member, clue->at);
    if (member == NOT_LOGGED) {
        member = members_add(incident, clue->member_id, NOT_LOGGED);
        incident_member(incident, member)->client = guess_client(clue->member_id);
        if (is_new && !g_queue_is_empty(&attaching->vacated))
            incident_member(incident, member)->follows =
                GPOINTER_TO_INT(g_queue_pop_head(&attaching->vacated));
    }
    return members_add_life(incident, member, clue->at,
                            !is_new && incident_member(incident, member)->last_life == NOT_LOGGED);
}

/* A removal is logged by itself and as the reason of a rebalance, and so is a new member. */
static bool repeats(Attaching *attaching, const Clue *clue)
{
    if (clue->kind != CLUE_MEMBER_NEW && !clue_is_removal(clue))
        return false;
    Clue *state = g_hash_table_lookup(attaching->states, clue->member_id);
    if (state == NULL || state->kind != clue->kind ||
        (clue_is_removal(clue) && clue->at - state->at > SECOND)) {
        g_hash_table_insert(attaching->states, (void *)clue->member_id, (void *)clue);
        return false;
    }
    state->motive = state->motive != MOTIVE_NONE ? state->motive : clue->motive;
    return true;
}

/* A life that only the coordinator shows ends with its member id. */
static void follow_unlogged(Attaching *attaching, const Clue *clue)
{
    GroupIncident *incident = attaching->incident;
    MemberLife *life = incident_life(incident, clue->life);
    life->logs_joins |= clue->kind == CLUE_JOINED;
    if (clue->kind == CLUE_MEMBER_NEW) {
        *life = (MemberLife){life->member,        life->next,
                             life->from,          NEVER,
                             life->was_running,   .logs_joins = life->logs_joins,
                             .clues = life->clues};
        g_queue_remove(&attaching->vacated, GINT_TO_POINTER(life->member));
    }
    if (life->end != LIFE_GOES_ON ||
        (!clue_is_removal(clue) && clue->kind != CLUE_MEMBER_AWAY && clue->kind != CLUE_MEMBER_REPLACED))
        return;
    life->until = clue->at;
    life->end =
        clue->motive == MOTIVE_CLOSING || clue->kind == CLUE_MEMBER_AWAY ? LIFE_CLOSED : LIFE_OUT_OF_SIGHT;
    life->closing = life->end == LIFE_CLOSED ? clue : NULL;
    if (clue->kind == CLUE_MEMBER_REPLACED && life->next == NOT_LOGGED)
        members_add_life(incident, life->member, clue->at, false);
    else if (incident_member(incident, life->member)->instance_id == NULL)
        g_queue_push_tail(&attaching->vacated, GINT_TO_POINTER(life->member));
}

static void attach(Attaching *attaching, Clue *clue)
{
    GroupIncident *incident = attaching->incident;
    clue->life = table_number(attaching->owners, clue->member_id);
    if (clue->life == NOT_LOGGED) {
        clue->life = adopt_id(attaching, clue);
        table_set_number(attaching->owners, clue->member_id, clue->life);
    }
    MemberLife *life = incident_life(incident, clue->life);
    IncidentMember *member = incident_member(incident, life->member);
    if (clue->instance != NULL && member->instance_id == NULL) {
        member->instance_id = clue->instance;
        table_set_number(attaching->statics, clue->instance, life->member);
    }
    member->session_timeout = member->session_timeout != NEVER ? member->session_timeout : clue->session;
    member->poll_interval = member->poll_interval != NEVER ? member->poll_interval : clue->interval;
    if (repeats(attaching, clue)) {
        clue->kind = CLUE_NONE;
        return;
    }
    if (clue->at < life->from && life->was_running) {
        life->from = clue->at;
        life->was_running = clue->kind != CLUE_MEMBER_NEW;
    }
    g_ptr_array_insert(life->clues, (int)clues_find_time(life->clues, clue->at + 1), clue);
    if (member->pod == NOT_LOGGED)
        follow_unlogged(attaching, clue);
}

/* The members of a group share their settings as a rule, so what is logged of one is taken for the others. */
static void share_timeouts(const GroupIncident *incident)
{
    Micros session =
        members_logged_length(incident->evidence, incident->is_kip848 ? incident->broker_config : NULL,
                              offsetof(BrokerSettings, consumer_session_timeout));
    Micros interval = NEVER;
    for (int pass = 0; pass < 2; pass++) {
        for (int i = 0; i < (int)incident->members->len; i++) {
            IncidentMember *member = incident_member(incident, i);
            session = member->session_timeout =
                member->session_timeout != NEVER ? member->session_timeout : session;
            interval = member->poll_interval =
                member->poll_interval != NEVER ? member->poll_interval : interval;
        }
    }
}

void member_ids_attach(GroupIncident *incident)
{
    g_autoptr(GHashTable) owners = member_ids_match(incident);
    g_autoptr(GHashTable) statics = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) states = g_hash_table_new(NULL, NULL);
    Attaching attaching = {incident, owners, statics, states, G_QUEUE_INIT};
    for (int i = 0; i < (int)incident->members->len; i++)
        if (incident_member(incident, i)->instance_id != NULL)
            table_set_number(statics, incident_member(incident, i)->instance_id, i);
    for (guint i = 0; i < incident->clues->len; i++) {
        Clue *clue = incident->clues->pdata[i];
        if (clue->life == NOT_LOGGED && clue->member_id != NULL && clue->kind != CLUE_NONE)
            attach(&attaching, clue);
        else if (clue->kind == CLUE_POLL_TIMEOUT && clue->interval != NEVER)
            incident_member_of(incident, clue->life)->poll_interval = clue->interval;
    }
    g_queue_clear(&attaching.vacated);
    share_timeouts(incident);
}

int member_ids_find_rival(const GroupIncident *incident, int life, Micros time)
{
    const char *instance = incident_member_of(incident, life)->instance_id;
    int rival = NOT_LOGGED;
    for (int i = 0; i < (int)incident->lives->len && instance != NULL; i++) {
        const MemberLife *other = incident_life(incident, i);
        const Micros from = other->was_running ? incident->start : other->from;
        if (i != life && incident_member_of(incident, i)->instance_id == instance && from <= time + SECOND &&
            other->until >= time - SECOND &&
            (rival == NOT_LOGGED || from >= incident_life(incident, rival)->from))
            rival = i;
    }
    return rival;
}
