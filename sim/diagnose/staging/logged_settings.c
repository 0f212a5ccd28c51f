#include "diagnose/staging/logged_settings.h"

#include "engine/text.h"
#include "kafka/pitfalls.h"
#include "kafka/spelling.h"

#include <string.h>

/* The logs show when a client noticed new partitions, and not when they were added. Unless its own interval
 * is logged, it is made to look so often that the two are nearly one moment. */
#define QUICK_REFRESH (2 * SECOND)

/* This is the last release whose coordinator computes a target for every epoch at once, and logs none. */
#define SILENT_TARGETS "4.1"

/* Brokers allow no shorter session by default, and no guess is shorter. */
#define SHORTEST_TIMEOUT (6 * SECOND)

typedef struct EntryDraft {
    const ReplayCast *cast;
    const IncidentMember *member; /* which stands for the process */
    const IncidentMember *donor;  /* whose log says most about its client */
    Release client;
    const SettingTable *table;
    ClientSettings defaults;
    cJSON *entry;
    cJSON *config;
} EntryDraft;

void logged_part_assume(cJSON *part, const char *key)
{
    json_set(json_ensure_object(part, "assumed"), key, cJSON_CreateNull());
}

static void assume_setting(cJSON *part, const char *name)
{
    g_autofree char *key = g_strconcat("config/", name, NULL);
    logged_part_assume(part, key);
}

static cJSON *json_of_setting(const char *text)
{
    int64_t number = 0;
    if (text_to_integer(text, G_MININT, G_MAXINT, &number))
        return cJSON_CreateNumber((double)number);
    return g_str_equal(text, "true") || g_str_equal(text, "false") ? cJSON_CreateBool(text[0] == 't')
                                                                   : cJSON_CreateString(text);
}

/* Java logs a list of classes as "[class A, class B]". */
static char *without_brackets(const char *value)
{
    GString *text = g_string_new(value);
    for (const char *const *noise = (const char *const[]){"[", "]", "class ", " ", NULL}; *noise != NULL;
         noise++)
        g_string_replace(text, *noise, "", 0);
    return g_string_free(text, FALSE);
}

/* These are written even where they are the default, since they are what a reader looks for. */
static bool is_telling(const Setting *row, Release release)
{
    if (release.family == NULL)
        return row->field == offsetof(BrokerSettings, initial_rebalance_delay) ||
               row->field == offsetof(BrokerSettings, consumer_session_timeout);
    return row->field == CLIENT_FIELD(session_timeout) || row->field == CLIENT_FIELD(max_poll_interval) ||
           row->field == CLIENT_FIELD(max_poll_records) || row->field == CLIENT_FIELD(assignors) ||
           row->field == CLIENT_FIELD(offset_reset) || row->field == CLIENT_FIELD(auto_commit);
}

static void copy_block(cJSON *config, const LogEvidence *evidence, const Clue *block, Release release)
{
    for (int i = 0; block != NULL && i < block->count; i++) {
        const LoggedSetting *logged = clue_setting(evidence, block, i);
        const Setting *row = settings_find(setting_table_of(release), logged->name);
        union {
            ClientSettings client;
            BrokerSettings broker;
        } values = {0};
        if (row == NULL || row->type == SETTING_TEXT || !setting_exists_in(row, release))
            continue;
        settings_set_defaults(release, &values);
        g_autofree char *usual = setting_format(row, &values);
        g_autofree char *bare = without_brackets(logged->value);
        g_autofree char *text =
            setting_parse(row, bare, release, &values, NULL) ? setting_format(row, &values) : NULL;
        if (text != NULL && (g_strcmp0(text, usual) != 0 || is_telling(row, release)))
            json_set(config, row->name, json_of_setting(text));
    }
}

/* The members of a group run one application as a rule, so one that logs less is taken to be like the others.
 */
static const IncidentMember *find_donor(const GroupIncident *incident, const IncidentMember *member)
{
    const IncidentMember *best = member;
    for (int i = 0; i < (int)incident->members->len && best->config == NULL; i++) {
        const IncidentMember *other = incident_member(incident, i);
        if (other->client.family != NULL &&
            (best->client.family == NULL ||
             (other->client.family == best->client.family &&
              (other->config != NULL || other->is_release_logged > best->is_release_logged ||
               (other->pod != NOT_LOGGED && best->pod == NOT_LOGGED)))))
            best = other;
    }
    return best;
}

/* A framework may log nothing in a pod that meets no trouble. */
static FrameworkKind find_framework(const GroupIncident *incident, const IncidentMember *member)
{
    FrameworkKind framework = member->framework;
    for (int i = 0; i < (int)incident->members->len && framework == FRAMEWORK_NONE; i++)
        if (release_equal(incident_member(incident, i)->client, member->client))
            framework = incident_member(incident, i)->framework;
    return framework;
}

/* The default if it lies within the bounds, and otherwise the longest round length that does. */
static Micros likely_length(Micros usual, Micros least, Micros most)
{
    static const int ROUND_S[] = {1800, 600, 300, 120, 60, 45, 30, 20, 15, 10, 6};
    if (usual >= least && usual <= most)
        return usual;
    for (size_t i = 0; i < G_N_ELEMENTS(ROUND_S) && most < HOUR; i++)
        if (ROUND_S[i] * SECOND >= least && ROUND_S[i] * SECOND <= most)
            return ROUND_S[i] * SECOND;
    return MAX(MIN(most, micros_align_up(least, 0, SECOND)) / SECOND * SECOND, SHORTEST_TIMEOUT);
}

static void set_length(cJSON *part, const char *name, Micros logged, Micros guess)
{
    cJSON *config = json_ensure_object(part, "config");
    if (name == NULL || json_get(config, name) != NULL)
        return;
    json_set(config, name,
             cJSON_CreateNumber(floor((double)(logged != NEVER ? logged : guess) / MILLISECOND)));
    if (logged == NEVER)
        assume_setting(part, name);
}

static void write_timeouts(const EntryDraft *draft)
{
    const ReplayCast *cast = draft->cast;
    const Micros interval = draft->member->poll_interval;
    const char *rejoin = settings_name_of(draft->table, CLIENT_FIELD(rebalance_timeout));
    const char *poll = settings_name_of(draft->table, CLIENT_FIELD(max_poll_interval));
    const Micros poll_guess = likely_length(draft->defaults.max_poll_interval, 0, cast->most_poll_interval);
    /* A session is seldom longer than the poll interval, and some clients refuse one that is. */
    const Micros most = MIN(cast->most_session, interval != NEVER || poll == NULL ? interval : poll_guess);
    if (!cast->incident->is_kip848)
        set_length(draft->entry, settings_name_of(draft->table, CLIENT_FIELD(session_timeout)),
                   draft->member->session_timeout,
                   likely_length(draft->defaults.session_timeout, cast->least_session, most));
    if (interval != NEVER || (poll == NULL && cast->most_poll_interval != NEVER))
        set_length(draft->entry, rejoin, interval,
                   likely_length(draft->defaults.rebalance_timeout, 0, cast->most_poll_interval));
    if (behaviour_of_client(draft->client).has_heartbeat_thread)
        set_length(draft->entry, poll, rejoin == NULL ? interval : NEVER, poll_guess);
}

static const char *logged_protocol(const GroupIncident *incident)
{
    const char *protocol = NULL;
    for (int i = (int)incident->rounds->len - 1; i >= 0 && protocol == NULL; i--) {
        const IncidentRound *round = incident_round(incident, i);
        protocol = round->motive == MOTIVE_SECOND_ROUND ? assignor_wire_name(ASSIGNOR_COOPERATIVE_STICKY)
                                                        : round->protocol;
    }
    for (guint i = 0; i < incident->clues->len && protocol == NULL; i++) {
        const Clue *clue = incident->clues->pdata[i];
        protocol = clue_is_coordinators(clue->kind) ? clue->protocol : NULL;
    }
    return protocol;
}

static void write_protocol(const EntryDraft *draft)
{
    const GroupIncident *incident = draft->cast->incident;
    const char *key = settings_name_of(draft->table, CLIENT_FIELD(assignors));
    const char *chooser = settings_name_of(draft->table, CLIENT_FIELD(group_protocol));
    if (incident->is_kip848 && chooser != NULL && draft->donor->config == NULL)
        json_set(draft->config, chooser,
                 json_of_setting(spelling_own_value(draft->client.family, chooser, "consumer")));
    if (incident->is_kip848 && chooser != NULL && json_get(draft->config, chooser) != NULL) {
        cJSON_DeleteItemFromObjectCaseSensitive(draft->config, key);
        cJSON_DeleteItemFromObjectCaseSensitive(
            draft->config, settings_name_of(draft->table, CLIENT_FIELD(session_timeout)));
        return;
    }
    if (json_get(draft->config, key) != NULL)
        return;
    const char *protocol = logged_protocol(incident);
    for (Assignor assignor = 0; assignor < ASSIGNOR_COUNT; assignor++) {
        if (g_strcmp0(assignor_wire_name(assignor), protocol) == 0 &&
            family_has_assignor(draft->client.family, assignor)) {
            json_set(draft->config, key, cJSON_CreateString(assignor_name(assignor, draft->client)));
            return;
        }
    }
    assume_setting(draft->entry, key);
}

bool cast_has_topic_change(const ReplayCast *cast)
{
    for (guint i = 0; i < cast->faults->len; i++)
        if (fault_cause(cast_fault(cast, i)->logged->kind) == CAUSED_BY_TOPIC_CHANGE)
            return true;
    return false;
}

static void write_guesses(const EntryDraft *draft)
{
    const ClientFamily *family = draft->client.family;
    const char *reset = settings_name_of(draft->table, CLIENT_FIELD(offset_reset));
    if (!draft->donor->is_release_logged)
        logged_part_assume(draft->entry, "client");
    json_set(draft->entry, "processing", json_duration(MILLISECOND));
    logged_part_assume(draft->entry, "processing");
    if (draft->donor->config != NULL)
        return;
    if (settings_find(draft->table, family->batch_key) != NULL)
        assume_setting(draft->entry, family->batch_key);
    if (reset != NULL) {
        json_set(draft->config, reset, json_of_setting(spelling_own_value(family, reset, "earliest")));
        assume_setting(draft->entry, reset);
    }
    if (!cast_has_topic_change(draft->cast))
        return;
    set_length(draft->entry,
               settings_name_of(draft->table, behaviour_of_client(draft->client).has_topic_refresh_interval
                                                  ? CLIENT_FIELD(topic_refresh_interval)
                                                  : CLIENT_FIELD(metadata_max_age)),
               NEVER, QUICK_REFRESH);
    if (pitfalls_of(draft->client)->watch_switch != NULL)
        json_set(draft->config, pitfalls_of(draft->client)->watch_switch, cJSON_CreateTrue());
}

/* A static member that was seen to leave as it closed, or a dynamic one that was not, does so by choice. */
static void write_closing(const EntryDraft *draft, bool is_static)
{
    const GroupIncident *incident = draft->cast->incident;

    for (guint i = 0; i < incident->faults->len && !is_static; i++) {
        const IncidentFault *fault = incident_fault(incident, i);
        if (fault->kind == FAULT_STOPPED && incident_member_of(incident, fault->life)->instance_id == NULL)
            json_set(draft->entry, "leave_on_close", cJSON_CreateFalse());
    }
    for (int i = 0; i < (int)draft->cast->processes->len && is_static && !incident->is_kip848; i++) {
        const CastProcess *process = cast_process(draft->cast, i);
        if (process->stopped != NEVER && process->member->instance_id != NULL &&
            life_find_clue(incident_life(incident, process->last_life), CLUE_MEMBER_LEFT, process->stopped)) {
            json_set(draft->entry, "leave_on_close", cJSON_CreateTrue());
            break;
        }
    }
}

static void write_subscription(const EntryDraft *draft, const CastProcess *process)
{
    const GroupIncident *incident = draft->cast->incident;
    const Clue *clue =
        process->last_life != NOT_LOGGED
            ? life_find_clue(incident_life(incident, process->last_life), CLUE_SUBSCRIBED, -NEVER)
            : NULL;
    if (clue == NULL || clue->partition_count == 0 || clue->partition_count >= incident->topics->len)
        return;
    cJSON *topics = cJSON_AddArrayToObject(draft->entry, "topics");
    for (guint i = 0; i < clue->partition_count; i++)
        cJSON_AddItemToArray(topics, cJSON_CreateString(clue_partition(incident->evidence, clue, i)->topic));
}

cJSON *logged_entry(const ReplayCast *cast, const CastProcess *process)
{
    static const IncidentMember NOBODY = {
        .pod = NOT_LOGGED, .session_timeout = NEVER, .poll_interval = NEVER};
    const GroupIncident *incident = cast->incident;
    EntryDraft draft = {cast, process->member, .entry = cJSON_CreateObject()};
    if (draft.member == NULL)
        draft.member = incident->members->len > 0 ? incident_member(incident, 0) : &NOBODY;
    draft.donor = find_donor(incident, draft.member);
    draft.client = draft.donor->client.family != NULL ? draft.donor->client : release_default_client();
    draft.table = draft.client.family->settings;
    settings_set_defaults(draft.client, &draft.defaults);
    json_set(draft.entry, "client", cJSON_CreateString(release_name(draft.client).text));
    const FrameworkKind framework = find_framework(incident, draft.donor);
    if (framework != FRAMEWORK_NONE)
        json_set(draft.entry, "framework", cJSON_CreateString(framework_facts(framework)->id));
    if (process->threads > 1)
        json_set(draft.entry, "threads", cJSON_CreateNumber(process->threads));
    draft.config = json_ensure_object(draft.entry, "config");
    if (incident->name != NULL && strchr(incident->name, '{') == NULL)
        json_set(draft.config, "group.id", cJSON_CreateString(incident->name));
    const char *instance = settings_name_of(draft.table, CLIENT_FIELD(instance_id));
    if (process->instance != NULL && instance != NULL)
        json_set(draft.config, instance, cJSON_CreateString("{name}"));
    copy_block(draft.config, incident->evidence, draft.donor->config, draft.client);
    write_timeouts(&draft);
    write_protocol(&draft);
    write_guesses(&draft);
    write_closing(&draft, process->instance != NULL);
    write_subscription(&draft, process);
    return draft.entry;
}

static bool logs_epochs_alone(const GroupIncident *incident)
{
    return incident->is_kip848 && incident->has_coordinator_log && incident->rebalances == NOT_LOGGED;
}

cJSON *logged_cluster(const ReplayCast *cast)
{
    const GroupIncident *incident = cast->incident;
    const Release broker = release_exists(incident->broker) ? incident->broker : release_newest_known();
    cJSON *cluster = cJSON_CreateObject();
    if (release_exists(incident->broker) || logs_epochs_alone(incident))
        json_set(cluster, "version",
                 cJSON_CreateString(release_exists(incident->broker) ? release_name(broker).text
                                                                     : SILENT_TARGETS));
    if (!release_exists(incident->broker))
        logged_part_assume(cluster, "version");
    copy_block(json_ensure_object(cluster, "config"), incident->evidence, incident->broker_config, broker);
    BrokerSettings defaults = {0};
    settings_set_defaults(broker, &defaults);
    const char *session =
        settings_name_of(&BROKER_SETTINGS, offsetof(BrokerSettings, consumer_session_timeout));
    if (incident->is_kip848)
        set_length(cluster, session, NEVER,
                   likely_length(defaults.consumer_session_timeout, cast->least_session, cast->most_session));
    else
        cJSON_DeleteItemFromObjectCaseSensitive(json_get(cluster, "config"), session);
    return cluster;
}
