#include "import/kubernetes/deploy.h"

#include "engine/micros.h"
#include "engine/text.h"
#include "import/containers/signs.h"
#include "import/core/facts.h"
#include "import/core/notes.h"
#include "import/core/origin.h"
#include "import/core/state.h"
#include "import/core/types.h"
#include "import/kubernetes/argo.h"
#include "import/yaml/tree.h"
#include "scenario/json/json.h"

#include <string.h>

static void state_strategy(const Manifest *manifest, const char *strategy, const char *path)
{
    const bool is_written = yaml_at(manifest->workload, path) != NULL;
    fact_state(manifest->import, "events/deploy/strategy", cJSON_CreateString(strategy),
               manifest_origin(manifest->import, manifest->workload, is_written ? path : "kind"),
               TRUST_CONFIGURED);
}

static bool read_shares(const Manifest *manifest, const char *parent)
{
    g_autofree char *surge = g_strconcat(parent, "/maxSurge", NULL);
    g_autofree char *unavailable = g_strconcat(parent, "/maxUnavailable", NULL);
    return manifest_take(manifest, manifest->workload,
                         &(ManifestField){surge, "events/deploy/surge", MANIFEST_PODS, 0, "25%"}) &&
           manifest_take(manifest, manifest->workload,
                         &(ManifestField){unavailable, "events/deploy/unavailable", MANIFEST_PODS, 0, "25%"});
}

static bool read_statefulset(const Manifest *manifest)
{
    Import *import = manifest->import;
    const Yaml *workload = manifest->workload;
    state_strategy(manifest, "statefulset", "kind");
    if (yaml_is(workload, "spec/podManagementPolicy", "Parallel"))
        fact_state(import, "events/deploy/pod_management", cJSON_CreateString("parallel"),
                   manifest_origin(import, workload, "spec/podManagementPolicy"), TRUST_CONFIGURED);
    if (yaml_is(workload, "spec/updateStrategy/type", "OnDelete"))
        manifest_warn_unmodelled(import, workload, "spec/updateStrategy/type",
                                 "deleting pods by hand; here they are replaced in turn");
    if (!yaml_is(workload, "spec/updateStrategy/rollingUpdate/partition", "0"))
        manifest_warn_unmodelled(import, workload, "spec/updateStrategy/rollingUpdate/partition",
                                 "a partial update");
    if (!yaml_is(workload, "spec/updateStrategy/rollingUpdate/maxUnavailable", "1"))
        manifest_warn_unmodelled(import, workload, "spec/updateStrategy/rollingUpdate/maxUnavailable",
                                 "replacing several of a StatefulSet's pods at once");
    return true;
}

static bool read_argo_rollout(const Manifest *manifest)
{
    Import *import = manifest->import;
    const Origin strategy = manifest_origin(import, manifest->workload, "spec/strategy");
    state_strategy(manifest, "rolling", "kind");
    if (!argo_ignores_shares(manifest->workload))
        return read_shares(manifest, "spec/strategy/canary") && argo_read_steps(manifest);
    fact_state(import, "events/deploy/surge", cJSON_CreateString("100%"), origin_without_key(&strategy),
               TRUST_IMPLIED);
    fact_state(import, "events/deploy/unavailable", cJSON_CreateNumber(0), origin_without_key(&strategy),
               TRUST_IMPLIED);
    return argo_read_steps(manifest);
}

/* OpenShift's DeploymentConfig has a Deployment's strategies under other names. */
static bool read_deployment(const Manifest *manifest)
{
    const bool is_openshift = yaml_is(manifest->workload, "kind", "DeploymentConfig");
    const char *rolling = is_openshift ? "Rolling" : "RollingUpdate";
    const char *type = yaml_text(manifest->workload, "spec/strategy/type");
    const Origin origin = manifest_origin(manifest->import, manifest->workload, "spec/strategy/type");
    const bool recreates = g_strcmp0(type, "Recreate") == 0;
    if (type != NULL && !recreates && strcmp(type, rolling) != 0)
        return refuse_in(manifest->error, &origin, "%s must be %s or Recreate", origin.key, rolling);
    state_strategy(manifest, recreates ? "recreate" : "rolling", "spec/strategy/type");
    Import *import = manifest->import;
    const char *shares = is_openshift ? "spec/strategy/rollingParams" : "spec/strategy/rollingUpdate";
    if (!recreates)
        return read_shares(manifest, shares);
    manifest_set_advice(import, origin, "events/deploy/strategy",
                        "remove `type: Recreate`, for a rolling deploy");
    manifest_set_home(import, manifest->workload, import_format(import, "%s/maxSurge", shares),
                      "events/deploy/surge", SPELT_AS_IS);
    manifest_set_home(import, manifest->workload, import_format(import, "%s/maxUnavailable", shares),
                      "events/deploy/unavailable", SPELT_AS_IS);
    return true;
}

/* A pod is Ready when all its containers are, so the longest wait of any probe holds for the pod. */
static int64_t longest_probe_delay(const Manifest *manifest, Origin *origin)
{
    static const char *const LISTS[] = {POD "containers", POD "initContainers"};
    static const char *const DELAYS[] = {"readinessProbe/initialDelaySeconds",
                                         "startupProbe/initialDelaySeconds"};
    int64_t longest = 0;
    for (size_t list = 0; list < G_N_ELEMENTS(LISTS); list++) {
        const Yaml *containers = yaml_at(manifest->pod_owner, LISTS[list]);
        for (guint i = 0; i < yaml_count(containers); i++) {
            for (size_t probe = 0; probe < G_N_ELEMENTS(DELAYS); probe++) {
                const char *text = yaml_text(yaml_item(containers, i)->value, DELAYS[probe]);
                int64_t delay = 0;
                if (text == NULL || !text_to_integer(text, longest + 1, INT32_MAX, &delay))
                    continue;
                longest = delay;
                *origin = manifest_origin(manifest->import, yaml_item(containers, i)->value, DELAYS[probe]);
            }
        }
    }
    return longest;
}

/* Either probe of the consumer's own container is taken to pass once it has subscribed. A liveness probe, or
 * a sidecar's probe, knows nothing of that. */
static void read_probes(const Manifest *manifest)
{
    Import *import = manifest->import;
    const Yaml *container = manifest->container;
    Origin origin = {0};
    const int64_t delay = longest_probe_delay(manifest, &origin);
    if (yaml_at(container, "readinessProbe") != NULL || yaml_at(container, "startupProbe") != NULL) {
        if (delay > 0)
            fact_state(import, "events/deploy/earliest_ready", json_duration(delay * SECOND), origin,
                       TRUST_CONFIGURED);
        return;
    }
    manifest_set_advice(import, yaml_place(container), "events/deploy/readiness_probe",
                        "give the container a readinessProbe that passes once its consumers have started");
    fact_state(import, "events/deploy/readiness_probe", cJSON_CreateFalse(), yaml_place(container),
               TRUST_IMPLIED);
    fact_assume(import, "events/deploy/earliest_ready",
                json_duration((ASSUMED_CONTAINER_START_S + delay) * SECOND));
    if (g_strcmp0(fact_text(import, "events/deploy/strategy"), "recreate") != 0)
        note_add(
            import, REMARK("no-readiness-probe", yaml_place(container), "events/deploy/readiness_probe"),
            "without a readiness or startup probe this container is Ready as soon as it starts, so a deploy "
            "does not wait for new consumers before it stops old ones");
}

bool manifest_read_deploy(const Manifest *manifest)
{
    static const ManifestField GRACE = {POD "terminationGracePeriodSeconds", "events/deploy/grace",
                                        MANIFEST_SECONDS, 0, "30"};
    static const ManifestField READY = {"spec/minReadySeconds", "events/deploy/ready", MANIFEST_SECONDS, 0,
                                        NULL};
    const Yaml *workload = manifest->workload;
    const bool is_read = yaml_is(workload, "kind", "StatefulSet") ? read_statefulset(manifest)
                         : yaml_is(workload, "kind", "Rollout")   ? read_argo_rollout(manifest)
                                                                  : read_deployment(manifest);
    if (manifest->container != NULL) {
        read_probes(manifest);
        manifest_warn_unmodelled(manifest->import, manifest->container, "lifecycle/preStop",
                                 "the hook; here SIGTERM comes at once");
    }
    return is_read && manifest_take(manifest, manifest->pod_owner, &GRACE) &&
           manifest_take(manifest, workload, &READY);
}
