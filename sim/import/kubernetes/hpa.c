#include "import/kubernetes/hpa.h"

#include "engine/text.h"
#include "import/core/facts.h"
#include "import/core/notes.h"
#include "import/core/state.h"
#include "import/core/topics.h"
#include "import/kubernetes/autoscaler.h"
#include "import/settings/setting.h"
#include "scenario/scenario_limits.h"

#include <math.h>
#include <string.h>

enum { LIMIT_METRICS = 100 };

/* KEDA names its metrics by the trigger's number and type. */
#define KEDA_METRIC "^s\\d+-(apache-)?kafka-"

static const ManifestField LEAST_PODS = {"spec/minReplicas", "autoscale/min", MANIFEST_COUNT, 1, "1"};
static const ManifestField MOST_PODS = {"spec/maxReplicas", "autoscale/max", MANIFEST_COUNT, 1, NULL};

/* The HPA adds up a metric of the type Pods, in which each pod reports the lag of its own partitions. */
static const Yaml *source_of(const Yaml *metric)
{
    return yaml_at(metric, yaml_is(metric, "type", "Object") ? "object"
                           : yaml_is(metric, "type", "Pods") ? "pods"
                                                             : "external");
}

/* Here and below, the second path is that of autoscaling/v2beta1. */
static const char *name_of_metric(const Yaml *metric)
{
    const char *name = yaml_text(source_of(metric), "metric/name");
    return name != NULL ? name : yaml_text(source_of(metric), "metricName");
}

/* Only its name tells what a metric is. The greatest lag of a partition, or a lag in time, is another figure.
 */
static bool is_lag(const Yaml *metric)
{
    const char *name = name_of_metric(metric);
    return name != NULL && strnlen(name, LIMIT_KEY_LENGTH) < LIMIT_KEY_LENGTH &&
           (text_matches(KEDA_METRIC, name) ||
            (text_matches("(?i)(?<!f)lag", name) &&
             !text_matches("(?i)max|avg|secs?\\b|seconds|(?<!real)time|milli|_ms\\b|replica|loop|(\\b|_)rate",
                           name)));
}

const Yaml *hpa_lag_metric(const Yaml *hpa)
{
    const Yaml *metrics = yaml_at(hpa, "spec/metrics");
    for (guint i = 0; i < MIN(yaml_count(metrics), LIMIT_METRICS); i++)
        if (is_lag(yaml_item(metrics, i)->value))
            return yaml_item(metrics, i)->value;
    return NULL;
}

/* The value of the selector's label whose name matches the pattern, or NULL. */
static const Yaml *metric_label(const Yaml *metric, const char *pattern)
{
    const Yaml *labels = yaml_at(source_of(metric), "metric/selector/matchLabels");
    labels = labels != NULL ? labels : yaml_at(source_of(metric), "metricSelector/matchLabels");
    for (guint i = 0; i < yaml_count(labels) && labels->kind == YAML_MAP; i++) {
        const YamlMember *label = yaml_item(labels, i);
        if (label->value->text != NULL && strpbrk(label->value->text, "${") == NULL &&
            text_matches(pattern, label->key))
            return label->value;
    }
    return NULL;
}

static const char *metric_group(const Yaml *metric)
{
    const Yaml *label = metric_label(metric, "(?i)(^|[._]|consumer)group(_?id)?$");
    return label != NULL ? label->text : NULL;
}

/* Reads a Kubernetes quantity, such as 500, 1.5k or 2Ki. It gives 0 for any other text. */
static double read_quantity(const char *text)
{
    static const struct {
        const char *suffix;
        double factor;
    } SUFFIXES[] = {{"", 1},    {"m", 1e-3},     {"k", 1e3},      {"M", 1e6},
                    {"G", 1e9}, {"Ki", 1 << 10}, {"Mi", 1 << 20}, {"Gi", 1 << 30}};
    char *suffix = NULL;
    const double number = g_ascii_strtod(text != NULL ? text : "", &suffix);
    for (size_t i = 0; i < G_N_ELEMENTS(SUFFIXES); i++)
        if (strcmp(suffix, SUFFIXES[i].suffix) == 0 && isfinite(number))
            return number * SUFFIXES[i].factor;
    return 0;
}

/* The HPA goes by which value is there, and tries the one for each pod first
 * (computeStatusForExternalMetric). */
static bool read_target(const Manifest *manifest, const Yaml *source, const char *prefix)
{
    static const char *const PATHS[] = {"target/averageValue", "targetAverageValue", "averageValue",
                                        "target/value", "targetValue"};
    Import *import = manifest->import;
    size_t place = 0;
    while (place + 1 < G_N_ELEMENTS(PATHS) && yaml_at(source, PATHS[place]) == NULL)
        place++;
    const Origin origin = manifest_origin(import, source, PATHS[place]);
    const double target = read_quantity(yaml_text(source, PATHS[place]));
    const Origin whole = yaml_place(source);
    if (target < 1 || target > (double)LIMIT_RECORDS)
        return refuse_in(manifest->error, origin.line > 0 ? &origin : &whole,
                         "a metric of lag needs an averageValue or a value of at least 1, such as 500 or 2k");
    const char *key = import_format(import, "%slag_threshold", prefix);
    fact_state(import, key, cJSON_CreateNumber(round(target)), origin, TRUST_CONFIGURED);
    manifest_set_home(import, source, PATHS[place], key, SPELT_QUOTED);
    if (strstr(PATHS[place], "verage") == NULL)
        fact_state(import, import_format(import, "%smetric_type", prefix), cJSON_CreateString("value"),
                   origin, TRUST_CONFIGURED);
    return true;
}

/* Unlike KEDA, an exporter puts no cap on the lag, and reports none for a partition without a commit. */
static bool read_metric(const Manifest *manifest, const Yaml *metric, const char *prefix)
{
    Import *import = manifest->import;
    const Origin origin = yaml_place(metric);
    const Yaml *topic = metric_label(metric, "(?i)(^|[._])topic$");
    if (!text_matches(KEDA_METRIC, name_of_metric(metric))) {
        fact_state(import, import_format(import, "%sallow_idle", prefix), cJSON_CreateTrue(), origin,
                   TRUST_IMPLIED);
        fact_state(import, import_format(import, "%signore_uncommitted", prefix), cJSON_CreateTrue(), origin,
                   TRUST_IMPLIED);
    }
    const char *name = topic != NULL ? topics_add(import, topic->text, &origin, manifest->error) : NULL;
    if (name != NULL)
        fact_state(import, import_format(import, "%stopics", prefix), cJSON_CreateStringArray(&name, 1),
                   yaml_place(topic), TRUST_CONFIGURED);
    return (topic == NULL || name != NULL) && read_target(manifest, source_of(metric), prefix);
}

static bool read_metrics(const Manifest *manifest, const Yaml *hpa, const Yaml *first)
{
    Import *import = manifest->import;
    const Yaml *metrics = yaml_at(hpa, "spec/metrics");
    const char *group = metric_group(first);
    if (group != NULL)
        setting_take(import, "group.id", &(Resolved){.text = group}, yaml_place(first),
                     TRUST_SEEN_FROM_OUTSIDE);
    note_add(import, REMARK("lag-metric", yaml_place(first), NULL),
             "by its name this metric is taken for the group's lag in records, which the HPA here sees "
             "without delay");
    for (guint i = 0; i < yaml_count(metrics); i++) {
        const Yaml *metric = yaml_item(metrics, i)->value;
        if (!is_lag(metric) || g_strcmp0(metric_group(metric), group) != 0)
            note_add(import, WARNING("not-modelled", yaml_place(metric), NULL),
                     IMPORT_NOT_MODELLED "this metric; here the HPA goes by the group's lag alone");
        else if (!read_metric(manifest, metric,
                              metric == first
                                  ? "autoscale/"
                                  : import_format(import, "autoscale/more_triggers/" LIST_ITEM "/", i)))
            return false;
    }
    return true;
}

/* The HPA brings the workload within its bounds at once, whatever the metrics and its behavior say. */
static bool hold_within_bounds(const Manifest *manifest, const Yaml *hpa)
{
    Import *import = manifest->import;
    const char *text = yaml_text(hpa, LEAST_PODS.path);
    const ManifestField least = {LEAST_PODS.path, "count", MANIFEST_COUNT, 1, NULL};
    int64_t number = 0;
    manifest_warn_unmodelled(
        import, hpa, "kind",
        yaml_at(hpa, "spec/behavior") != NULL
            ? "a HorizontalPodAutoscaler without a metric of lag; the number of pods stays as it "
              "starts, so its behavior plays no part"
            : "a HorizontalPodAutoscaler without a metric of lag; the number of pods stays as it starts");
    const char *most = yaml_text(hpa, MOST_PODS.path);
    if (most != NULL && text_to_integer(most, 1, INT32_MAX, &number) &&
        (double)number < fact_number(import, "count", 0))
        return manifest_take(manifest, hpa,
                             &(ManifestField){MOST_PODS.path, "count", MANIFEST_COUNT, 1, NULL});
    const bool is_below = text != NULL && text_to_integer(text, 1, INT32_MAX, &number) &&
                          (double)number < fact_number(import, "count", 0);
    return is_below || manifest_take(manifest, hpa, &least);
}

bool hpa_read(const Manifest *manifest, const Yaml *hpa)
{
    const Yaml *first = hpa_lag_metric(hpa);
    const Origin origin = manifest_origin(manifest->import, hpa, "kind");
    if (yaml_count(yaml_at(hpa, "spec/metrics")) > LIMIT_METRICS)
        return refuse_in(manifest->error, &origin, "it has more metrics than the limit of %d", LIMIT_METRICS);
    if (first == NULL)
        return manifest->workload == NULL || hold_within_bounds(manifest, hpa);
    if (yaml_at(hpa, MOST_PODS.path) == NULL)
        return refuse_in(manifest->error, &origin, "a HorizontalPodAutoscaler needs spec.maxReplicas");
    manifest->import->found_consumer = true;
    return read_metrics(manifest, hpa, first) && manifest_take(manifest, hpa, &LEAST_PODS) &&
           manifest_take(manifest, hpa, &MOST_PODS) && autoscaler_finish(manifest, hpa, "spec/behavior");
}
