#include "import/compose/lifecycle.h"

#include "engine/text.h"
#include "import/containers/field_homes.h"
#include "import/containers/go_duration.h"
#include "import/containers/signs.h"
#include "import/core/facts.h"
#include "import/core/names.h"
#include "import/core/notes.h"
#include "import/core/state.h"

#include <math.h>
#include <string.h>

#define UPDATE "deploy/update_config"

/* The defaults of `docker stop`, and of Swarm's wait before it restarts a task. */
#define DEFAULT_GRACE (10 * SECOND)
#define SWARM_RESTART_DELAY (5 * SECOND)

typedef struct Lifecycle {
    Import *import;
    ComposeProject *project;
    const ComposeService *service;
    const char *path; /* of the service, with dots */
    bool is_swarm;
} Lifecycle;

/* The place of a field, or just the service's file where the field is absent. */
static Origin field_origin(const Lifecycle *life, const char *path)
{
    const Yaml *node = service_at(life->service, path);
    if (node == NULL)
        return (Origin){.form = FORM_MANIFEST, .file = life->service->origin.file};
    g_autofree char *dotted = g_strdelimit(g_strdup(path), "/", '.');
    Origin origin = yaml_place(node);
    origin.key = import_keep(life->import, dotted);
    origin.leaf = text_last_part(origin.key, '.');
    return origin;
}

static void state_field(const Lifecycle *life, const char *key, cJSON *value, const char *path)
{
    const Origin origin = field_origin(life, path);
    fact_state(life->import, key, value, origin, origin.line > 0 ? TRUST_CONFIGURED : TRUST_IMPLIED);
}

static FieldHome home_of(const Lifecycle *life, const char *path, FieldSpelling spelling)
{
    g_autofree char *dotted = g_strdelimit(g_strdup(path), "/", '.');
    Origin origin = field_origin(life, path);
    origin.line = origin.line > 0 ? origin.line : life->service->origin.line;
    return (FieldHome){origin, import_format(life->import, "%s.%s", life->path, dotted),
                       .spelling = spelling};
}

static void set_advice(const Lifecycle *life, const char *key, const char *advice)
{
    field_home_set(life->import, key, (FieldHome){.origin = life->service->origin, .advice = advice});
}

/* NULL for a field that is absent, and with a warning for one that is not known. */
static const char *known_text(const Lifecycle *life, const char *path)
{
    const Origin origin = field_origin(life, path);
    const Yaml *node = service_at(life->service, path);
    const char *text =
        node != NULL && node->text == NULL ? "" : service_text(life->project, life->service, path);
    if (text == NULL && node != NULL)
        note_add(life->import, WARNING("unresolved-placeholder", origin, NULL),
                 "%s depends on a variable whose value no file gives; add --env NAME=VALUE", origin.key);
    return text;
}

/* These two leave the value as it is if the field is absent or not known. */
static bool read_whole_field(const Lifecycle *life, const char *path, int64_t *number)
{
    const char *text = known_text(life, path);
    const Origin origin = field_origin(life, path);
    return text == NULL || text_to_integer(text, 0, INT32_MAX, number) ||
           refuse_in(life->project->error, &origin, "%s must be a whole number", origin.key);
}

static bool read_length_field(const Lifecycle *life, const char *path, Micros *length)
{
    const char *text = known_text(life, path);
    const Origin origin = field_origin(life, path);
    return text == NULL || go_duration_parse(text, length) ||
           refuse_in(life->project->error, &origin, "%s must be a duration with its units, such as 1m30s",
                     origin.key);
}

/* Compose refuses both clashes itself: checkConsistency in compose-go, and getScale in convergence.go. */
static bool read_replicas(const Lifecycle *life)
{
    int64_t replicas = -1;
    int64_t scale = -1;
    if (!read_whole_field(life, "deploy/replicas", &replicas) || !read_whole_field(life, "scale", &scale))
        return false;
    const char *path = service_at(life->service, "scale") != NULL ? "scale" : "deploy/replicas";
    const Origin origin = field_origin(life, path);
    const int64_t count = origin.line > 0 ? MAX(replicas, scale) : 1;
    const bool is_named = service_at(life->service, "container_name") != NULL && !life->is_swarm;
    if (replicas >= 0 && scale >= 0 && replicas != scale)
        return refuse_in(life->project->error, &origin,
                         "Compose refuses a scale that differs from deploy.replicas");
    if (count > 1 && is_named)
        return refuse_in(life->project->error, &origin,
                         "Compose refuses to run several containers of a service that has a container_name");
    if (g_strcmp0(service_text(life->project, life->service, "deploy/mode"), "global") == 0)
        note_add(life->import, WARNING("not-modelled", field_origin(life, "deploy/mode"), NULL),
                 "deploy.mode: " IMPORT_NOT_MODELLED
                 "one container on each node; give their number with --set "
                 "count=N");
    else if (count == 0)
        fact_assume(life->import, "count", cJSON_CreateNumber(1));
    else if (count > 0)
        state_field(life, "count", cJSON_CreateNumber((double)count), path);
    FieldHome home = home_of(life, path, SPELT_AS_IS);
    home.also = is_named ? ", and remove `container_name`" : NULL;
    field_home_set(life->import, "count", home);
    return true;
}

/* `docker compose up` stops all the old containers side by side, and starts the new ones only after that
 * (ensureService in convergence.go). */
static void state_recreate(const Lifecycle *life)
{
    fact_state(life->import, "events/deploy/strategy", cJSON_CreateString("recreate"), life->service->origin,
               TRUST_CONFIGURED);
    set_advice(life, "events/deploy/strategy",
               "`docker compose up` cannot roll, so deploy this service with `docker stack deploy`");
}

/* Swarm replaces `parallelism` tasks at a time, all of them for 0, and then waits for `delay` (Updater.worker
 * in SwarmKit's updater.go). */
static bool read_update_config(const Lifecycle *life)
{
    int64_t parallelism = 1;
    Micros delay = 0;
    const char *order = known_text(life, UPDATE "/order");
    const bool starts_first = g_strcmp0(order, "start-first") == 0;
    const Origin origin = field_origin(life, UPDATE "/order");
    if (order != NULL && !starts_first && strcmp(order, "stop-first") != 0)
        return refuse_in(life->project->error, &origin, "%s must be stop-first or start-first", origin.key);
    if (!read_whole_field(life, UPDATE "/parallelism", &parallelism) ||
        !read_length_field(life, UPDATE "/delay", &delay))
        return false;
    state_field(life, "events/deploy/strategy", cJSON_CreateString("rolling"), UPDATE);
    state_field(life, starts_first ? "events/deploy/surge" : "events/deploy/unavailable",
                parallelism > 0 ? cJSON_CreateNumber((double)parallelism) : cJSON_CreateString("100%"),
                UPDATE "/parallelism");
    state_field(life, starts_first ? "events/deploy/unavailable" : "events/deploy/surge",
                cJSON_CreateNumber(0), UPDATE "/order");
    if (delay > 0)
        state_field(life, "events/deploy/ready", json_duration(delay), UPDATE "/delay");
    field_home_set(life->import, "events/deploy/ready", home_of(life, UPDATE "/delay", SPELT_WITH_UNIT));
    note_add(life->import, REMARK("not-modelled", field_origin(life, UPDATE), NULL),
             "the deploy is that of `docker stack deploy`, as `docker compose up` ignores update_config and "
             "stops all "
             "containers at once; " IMPORT_NOT_MODELLED "%s",
             starts_first ? "that Swarm stops an old container before the delay, and not after it"
                          : "that Swarm waits for an old container to end before it starts the new one");
    return true;
}

/* Swarm counts a task as running once its health check passes, or at once if it has none. */
static void read_health_check(const Lifecycle *life)
{
    const Yaml *test = service_at(life->service, "healthcheck/test");
    const bool is_off =
        g_strcmp0(service_text(life->project, life->service, "healthcheck/disable"), "true") == 0 ||
        (yaml_count(test) > 0 && g_strcmp0(yaml_item(test, 0)->value->text, "NONE") == 0);
    set_advice(life, "events/deploy/readiness_probe",
               "give this service a healthcheck that passes once its consumers have started");
    if (service_at(life->service, "healthcheck") != NULL && !is_off)
        return;
    fact_state(life->import, "events/deploy/readiness_probe", cJSON_CreateFalse(), life->service->origin,
               TRUST_IMPLIED);
    if (life->is_swarm)
        fact_assume(life->import, "events/deploy/earliest_ready",
                    json_duration(ASSUMED_CONTAINER_START_S * SECOND));
}

static bool read_stop(const Lifecycle *life)
{
    Micros grace = DEFAULT_GRACE;
    if (!read_length_field(life, "stop_grace_period", &grace))
        return false;
    state_field(life, "events/deploy/grace", json_duration(grace), "stop_grace_period");
    field_home_set(life->import, "events/deploy/grace", home_of(life, "stop_grace_period", SPELT_WITH_UNIT));
    const char *signal = known_text(life, "stop_signal");
    if (signal != NULL && text_is_one_of(signal, (const char *const[]){"SIGKILL", "KILL", "9", NULL})) {
        state_field(life, "events/deploy/shutdown", cJSON_CreateString("kill"), "stop_signal");
        field_home_set(
            life->import, "events/deploy/shutdown",
            (FieldHome){.origin = field_origin(life, "stop_signal"), .advice = "remove `stop_signal`"});
    } else if (signal != NULL && !text_matches("(?i)^((SIG)?(TERM|INT)|15|2)$", signal)) {
        note_add(life->import, WARNING("not-modelled", field_origin(life, "stop_signal"), NULL),
                 "stop_signal: " IMPORT_NOT_MODELLED "this signal; here the consumer closes as on SIGTERM");
    }
    if (service_at(life->service, "pre_stop") != NULL)
        note_add(life->import, WARNING("not-modelled", field_origin(life, "pre_stop"), NULL),
                 "pre_stop: " IMPORT_NOT_MODELLED "the hook; here SIGTERM comes at once");
    return true;
}

/* Compose restarts nothing unless it is told to, and restart_policy wins over restart. Swarm reads only
 * restart_policy, and by default restarts. YAML 1.1 reads a bare `no` as false. */
static bool read_restart(const Lifecycle *life)
{
    const bool has_policy = life->is_swarm || service_at(life->service, "deploy/restart_policy") != NULL;
    const char *when = known_text(life, has_policy ? "deploy/restart_policy/condition" : "restart");
    Micros delay = SWARM_RESTART_DELAY;
    if (!read_length_field(life, "deploy/restart_policy/delay", &delay))
        return false;
    if (when != NULL ? text_is_one_of(when, (const char *const[]){"no", "false", "none", NULL})
                     : !has_policy) {
        fact_state(life->import, "restart_after", cJSON_CreateNull(), life->service->origin, TRUST_IMPLIED);
        return true;
    }
    fact_assume(life->import, "restart_after",
                json_duration((life->is_swarm ? delay : 0) + ASSUMED_STARTUP_S * SECOND));
    const char *limit = has_policy ? "deploy/restart_policy/max_attempts" : "restart";
    if (has_policy ? service_at(life->service, limit) != NULL : strchr(when, ':') != NULL)
        note_add(life->import, REMARK("not-modelled", field_origin(life, limit), NULL),
                 IMPORT_NOT_MODELLED "a limit on restarts; here a container that fails always comes back");
    return true;
}

bool service_read_lifecycle(ComposeProject *project, const ComposeService *service)
{
    Import *import = project->import;
    const bool may_be_shown =
        text_consists_of(service->name, TEXT_NAME) && secrets_allow_name(import, service->name);
    const Lifecycle life = {import, project, service,
                            import_format(import, "services.%s", may_be_shown ? service->name : "NAME"),
                            service_at(service, UPDATE) != NULL};
    if (!read_replicas(&life))
        return false;
    /* The one surge that a fix asks for is 25%, and Swarm takes only a number. */
    set_advice(&life, "events/deploy/surge",
               import_format(import, "under this service's deploy.update_config, write `parallelism: %.0f`",
                             ceil(fact_number(import, "count", 1) / 4)));
    set_advice(&life, "events/deploy/unavailable",
               "under this service's deploy.update_config, write `order: start-first`");
    if (!life.is_swarm)
        state_recreate(&life);
    read_health_check(&life);
    return (!life.is_swarm || read_update_config(&life)) && read_stop(&life) && read_restart(&life);
}
