#include "diagnose/history/members.h"

#include "diagnose/clues/pods.h"
#include "engine/text.h"
#include "import/logs/kafka_version.h"

/* What is known of a pod while its lines are gone through. */
typedef struct PodCast {
    GHashTable *members; /* by client id */
    GHashTable
        *configs; /* the latest block of each client id, and with NULL that of any client without one */
    int last_speaker;
    int count;
} PodCast;

int members_add(GroupIncident *incident, const char *name, int pod)
{
    const IncidentMember member = {name,
                                   pod,
                                   .session_timeout = NEVER,
                                   .poll_interval = NEVER,
                                   .follows = NOT_LOGGED,
                                   .last_life = NOT_LOGGED,
                                   .consumer = NOT_LOGGED};
    return (int)g_array_append_val(incident->members, member)->len - 1;
}

int members_add_life(GroupIncident *incident, int member, Micros from, bool was_running)
{
    const MemberLife life = {member, NOT_LOGGED, from, NEVER, was_running, .clues = g_ptr_array_new()};
    const int number = (int)g_array_append_val(incident->lives, life)->len - 1;
    int *last = &incident_member(incident, member)->last_life;
    if (*last != NOT_LOGGED)
        incident_life(incident, *last)->next = number;
    return *last = number;
}

Micros members_logged_length(const LogEvidence *evidence, const Clue *config, size_t field)
{
    const char *name =
        config == NULL
            ? NULL
            : settings_name_of(config->family != NULL ? config->family->settings : &BROKER_SETTINGS, field);
    int64_t length_ms = 0;
    for (int i = 0; name != NULL && i < config->count; i++)
        if (g_str_equal(clue_setting(evidence, config, i)->name, name) &&
            text_to_integer(clue_setting(evidence, config, i)->value, 1, G_MAXINT, &length_ms))
            return length_ms * MILLISECOND;
    return NEVER;
}

static bool is_closed(const GroupIncident *incident, int member)
{
    return incident_life(incident, incident_member(incident, member)->last_life)->end == LIFE_CLOSED;
}

/* A line without a client id is of whoever spoke last. A consumer that is made anew gets a new client id, and
 * takes the place of one that has closed. */
static int find_speaker(GroupIncident *incident, PodCast *cast, int pod, const char *client)
{
    int member = client != NULL ? table_number(cast->members, client) : cast->last_speaker;
    if (member == NOT_LOGGED && cast->last_speaker != NOT_LOGGED &&
        (incident_member(incident, cast->last_speaker)->client_id == NULL ||
         is_closed(incident, cast->last_speaker)))
        member = cast->last_speaker;
    if (member == NOT_LOGGED) {
        member = members_add(incident, evidence_pod(incident->evidence, pod)->name, pod);
        cast->count++;
    }
    if (client != NULL) {
        g_hash_table_remove(cast->members, incident_member(incident, member)->client_id);
        incident_member(incident, member)->client_id = client;
        table_set_number(cast->members, client, member);
    }
    return cast->last_speaker = member;
}

static const Clue *last_clue(const MemberLife *life)
{
    return life->clues->pdata[life->clues->len - 1];
}

static bool begins_life(const MemberLife *life, const Clue *clue, const Clue *config)
{
    if (clue->kind == CLUE_STARTED)
        return life->logs_joins || life->closing != NULL ||
               (clue->known->is_any_clients && last_clue(life)->kind == CLUE_ASSIGNED &&
                clue->at - last_clue(life)->at > 2 * SECOND);
    if (clue->kind == CLUE_SUBSCRIBED)
        return life->closing != NULL || (config != NULL && config->at > last_clue(life)->at);
    return life->end == LIFE_CLOSED &&
           (clue->kind == CLUE_JOINING || clue->kind == CLUE_JOINED || clue->kind == CLUE_ASSIGNED);
}

static bool has_just_timed_out(const MemberLife *life, Micros now)
{
    for (guint i = life->clues->len; i > 0 && ((const Clue *)life->clues->pdata[i - 1])->at > now - SECOND;
         i--)
        if (((const Clue *)life->clues->pdata[i - 1])->kind == CLUE_POLL_TIMEOUT)
            return true;
    return false;
}

/* A leave that gives no reason is a close unless the consumer joins again. */
static void note_own_line(MemberLife *life, Clue *clue)
{
    if (clue->kind == CLUE_LEAVING && has_just_timed_out(life, clue->at))
        clue->motive = MOTIVE_POLL_TIMEOUT;
    if (clue->kind == CLUE_JOINING || clue->kind == CLUE_JOINED)
        life->closing = NULL;
    if (clue->kind == CLUE_CLOSED || (clue->kind == CLUE_LEAVING && clue->motive != MOTIVE_POLL_TIMEOUT)) {
        life->closing = life->closing != NULL ? life->closing : clue;
        life->until = clue->at;
    }
    if (clue->kind == CLUE_CLOSED || clue->motive == MOTIVE_CLOSING)
        life->end = LIFE_CLOSED;
    life->logs_joins |= clue->kind == CLUE_JOINED;
    g_ptr_array_add(life->clues, clue);
}

static void cast_line(GroupIncident *incident, PodCast *cast, int pod, Clue *clue)
{
    const LogPod *facts = evidence_pod(incident->evidence, pod);
    const char *client = facts->has_only_echoes || facts->is_mixed ? NULL : clue->client;
    if (clue->kind == CLUE_CLOSED &&
        (client != NULL ? table_number(cast->members, client) : cast->last_speaker) < 0)
        return;
    /* A client that a consumer used is closed right after the consumer's last line. */
    if (clue->kind == CLUE_CLOSED && clue->known->is_any_clients &&
        clue->at -
                last_clue(incident_life(incident, incident_member(incident, cast->last_speaker)->last_life))
                    ->at >
            SECOND)
        return;
    const int number = find_speaker(incident, cast, pod, client);
    IncidentMember *member = incident_member(incident, number);
    const Clue *config = g_hash_table_lookup(cast->configs, client);
    config = config != NULL ? config : g_hash_table_lookup(cast->configs, NULL);
    if (member->last_life == NOT_LOGGED ||
        begins_life(incident_life(incident, member->last_life), clue, config)) {
        const bool is_start = clue->kind == CLUE_STARTED || clue->kind == CLUE_SUBSCRIBED;
        members_add_life(incident, number,
                         is_start && config != NULL && clue->at - config->at < 5 * SECOND ? config->at
                                                                                          : clue->at,
                         !is_start && member->last_life == NOT_LOGGED);
        member->config = config != NULL ? config : member->config;
    }
    if (clue->instance != NULL || (member->instance_id == NULL && config != NULL))
        member->instance_id = clue->instance != NULL ? clue->instance : config->instance;
    clue->life = member->last_life;
    note_own_line(incident_life(incident, clue->life), clue);
}

/* Where consumers cannot be told apart, a line is of use only if it names its member or is a fault by itself.
 */
static bool is_usable(const LogPod *pod, const Clue *clue)
{
    if (clue->is_frameworks && clue->kind != CLUE_FENCED)
        return pod->has_only_echoes;
    if (pod->is_mixed && clue->member_id == NULL)
        return clue->kind == CLUE_POLL_TIMEOUT || clue->kind == CLUE_FENCED || clue->kind == CLUE_FATAL ||
               clue->kind == CLUE_COORDINATOR_REFUSES || clue->kind == CLUE_WILL_REJOIN ||
               clue->kind == CLUE_CONFIG;
    return !pod->is_mixed || clue->kind != CLUE_HOLDS;
}

static void describe_member(GroupIncident *incident, IncidentMember *member, bool has_siblings)
{
    const LogEvidence *evidence = incident->evidence;
    const LogPod *pod = evidence_pod(evidence, member->pod);
    if (pod->family != NULL)
        member->client = release_default_of(pod->family);
    for (guint i = 0; i < pod->clues->len && !pod->is_brokers; i++) {
        const Clue *clue = pod->clues->pdata[i];
        if (clue->kind == CLUE_VERSION && clue->family == pod->family && clue->word != NULL)
            member->is_release_logged |= kafka_version_read(clue->word, &member->client);
    }
    member->framework = pod->framework;
    if (!incident->is_kip848)
        member->session_timeout =
            members_logged_length(evidence, member->config, CLIENT_FIELD(session_timeout));
    member->poll_interval = members_logged_length(evidence, member->config, CLIENT_FIELD(max_poll_interval));
    if (has_siblings && member->client_id != NULL) {
        g_autofree char *name = g_strconcat(pod->name, "/", member->client_id, NULL);
        member->name = g_string_chunk_insert_const(evidence->texts, name);
    }
    if (pod->moments->len > 0)
        incident->end = MAX(incident->end, pod_line_before(pod, NEVER));
}

static void free_cast(void *data)
{
    PodCast *cast = data;
    g_hash_table_unref(cast->members);
    g_hash_table_unref(cast->configs);
    g_free(cast);
}

void members_find(GroupIncident *incident)
{
    g_autoptr(GHashTable) casts = g_hash_table_new_full(NULL, NULL, NULL, free_cast);
    for (guint i = 0; i < incident->clues->len; i++) {
        Clue *clue = incident->clues->pdata[i];
        const int pod = evidence_pod_of(incident->evidence, clue);
        const LogPod *facts = evidence_pod(incident->evidence, pod);
        incident->is_kip848 |= clue->known->is_kip848;
        incident->has_coordinator_log |= clue_is_coordinators(clue->kind);
        if (!clue_is_coordinators(clue->kind) && !is_usable(facts, clue))
            clue->kind = CLUE_NONE;
        if (clue->kind == CLUE_NONE || clue_is_coordinators(clue->kind) ||
            (facts->is_mixed && clue->member_id != NULL))
            continue;
        PodCast *cast = g_hash_table_lookup(casts, facts);
        if (cast == NULL) {
            cast = g_new(PodCast, 1);
            *cast = (PodCast){g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL),
                              .last_speaker = NOT_LOGGED};
            g_hash_table_insert(casts, (void *)facts, cast);
        }
        if (clue->kind == CLUE_CONFIG)
            g_hash_table_insert(cast->configs, (void *)clue->client, clue);
        else
            cast_line(incident, cast, pod, clue);
    }
    for (int i = 0; i < (int)incident->members->len; i++) {
        IncidentMember *member = incident_member(incident, i);
        const PodCast *cast = g_hash_table_lookup(casts, evidence_pod(incident->evidence, member->pod));
        describe_member(incident, member, cast->count > 1);
    }
    for (int i = 0; i < (int)incident->lives->len; i++) {
        MemberLife *life = incident_life(incident, i);
        life->end = life->closing != NULL ? LIFE_CLOSED : LIFE_GOES_ON;
        life->until = life->closing != NULL ? life->until : NEVER;
    }
}
