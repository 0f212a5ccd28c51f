#include "scenario/read/rate.h"

#include "engine/units.h"
#include "records/curve_draft.h"
#include "scenario/json/node_warning.h"
#include "scenario/scenario_limits.h"

#define CLEARLY_HIGHER 1.1

enum { LONG_GAP_INTERVALS = 5 };

static Node item_of(const Node *list, int index)
{
    return (Node){list->reader, cJSON_GetArrayItem(list->json, index), list, NULL, index};
}

static void read_points(const Node *list, CurveDraft *draft, void (*go_to)(CurveDraft *, Micros, double))
{
    if (node_is_array(list) && list->json->child == NULL)
        node_refuse(list, "give at least one [time, rate]");
    Micros before = 0;
    for (Node point = {0}; node_next(list, &point);) {
        if (!cJSON_IsArray(point.json) || cJSON_GetArraySize(point.json) != 2) {
            node_refuse(&point, "expected a time and a rate, as in [\"5m\", 300]");
            return;
        }
        const Micros time = node_duration_or((Node[]){item_of(&point, 0)}, before);
        if (time < before)
            node_refuse(&point, "%s is earlier than the point before it, at %s", units_exact(time).text,
                        units_exact(before).text);
        go_to(draft, time, node_number((Node[]){item_of(&point, 1)}));
        before = time;
    }
}

/* Returns the period. */
static Micros read_daily(const Node *node, CurveDraft *draft)
{
    node_is_object(node, DAILY_FIELDS);
    const double low = node_number(MEMBER(node, "low"));
    const double high = node_number(MEMBER(node, "high"));
    const Micros period = node_positive_duration(MEMBER(node, "period"));
    if (low > high)
        node_refuse(node, "\"low\" is above \"high\"");
    curve_draft_wave(draft, low, high, node_duration_or(MEMBER(node, "peak_at"), period / 2), period);
    return period;
}

/* Returns the period with which the shape repeats, or NEVER. */
static Micros read_shape(const Node *node, CurveDraft *draft)
{
    const Node base = node_member(node, "base");
    const Node steps = node_member(node, "steps");
    const Node points = node_member(node, "points");
    const Node daily = node_member(node, "daily");
    for (const char *const *key = RATE_FILE_KEYS; *key != NULL; key++)
        if (node_present(MEMBER(node, *key)))
            node_refuse(
                node,
                "\"csv\" and its \"%s\" are read once, as the scenario is loaded: give them together, in the "
                "file or with --set, and not with --case or --vary",
                key == RATE_FILE_KEYS ? "column" : *key);
    if (node_present(&base) + node_present(&steps) + node_present(&points) + node_present(&daily) != 1)
        node_refuse(node,
                    "a curve has exactly one of \"base\", \"steps\", \"points\", \"daily\" and \"csv\"");
    if (node_present(&daily) && node_present(MEMBER(node, "repeat")))
        node_refuse(MEMBER(node, "repeat"), "a daily cycle repeats by itself; it has a \"period\"");
    if (node_present(&daily))
        return read_daily(&daily, draft);
    if (node_present(&base))
        curve_draft_step_to(draft, 0, node_number(&base));
    read_points(&steps, draft, curve_draft_step_to);
    read_points(&points, draft, curve_draft_ramp_to);
    return node_positive_duration(MEMBER(node, "repeat"));
}

static void read_burst(const Node *node, const char *topic, CurveDraft *draft)
{
    const Micros duration = node->reader->scenario->duration;
    node_is_object(node, BURST_FIELDS);
    if (node_present(MEMBER(node, "factor")) == node_present(MEMBER(node, "add")))
        node_refuse(node,
                    "give either \"factor\", which multiplies the rate, or \"add\", in records a second");
    Burst burst = {.at = node_duration(MEMBER(node, "at"))};
    burst.length = node_duration(MEMBER(node, "for"));
    burst.every = node_positive_duration(MEMBER(node, "every"));
    burst.factor = node_present(MEMBER(node, "factor")) ? node_number(MEMBER(node, "factor")) : 1;
    burst.added = node_number(MEMBER(node, "add"));
    if (burst.length > burst.every)
        node_refuse(node, "\"for\" is longer than \"every\"");
    if (node_failed(node) || burst.length == 0)
        return;
    if (burst.at >= duration)
        node_warn_as(node, WARNING_SKIPPED, "skipped: it falls at or after the end, %s",
                     units_exact(duration).text);
    curve_draft_burst(draft, burst, duration);
    Scenario *scenario = node->reader->scenario;
    BurstSpec *kept = SCENARIO_NEW(scenario, BurstSpec, 0);
    *kept = (BurstSpec){burst.at, burst.length, burst.every, scenario_keep(scenario, g_strdup(topic)),
                        scenario->bursts};
    scenario->bursts = kept;
}

/* What is made up for a measurement's gaps, and after its end, must not pass unseen. */
static void warn_of_missing_rates(const Node *node, const CurveDraft *draft, Micros from, Micros until)
{
    const char *source = node_text(MEMBER(node, "source"), NULL);
    const CurvePiece *pieces = &g_array_index(draft->pieces, CurvePiece, 0);
    const CurvePiece *last = &pieces[draft->pieces->len - 1];
    node_text(MEMBER(node, "read_as"), NULL);
    if (source == NULL)
        return;
    const Micros interval = last->from / MAX(last - pieces, 1);
    if (until > last->from + interval)
        node_warn(node, "%.200s covers %s of the %s needed; its last rate, %.6g, holds from there", source,
                  units_readable(last->from).text, units_readable(until).text, last->rate);
    for (const CurvePiece *piece = pieces; piece < last && piece->from < until; piece++) {
        if (piece[1].from > from && piece[1].from - piece->from > LONG_GAP_INTERVALS * interval) {
            node_warn(node, "%.200s has no rate from %s to %s after its start; %s stands in", source,
                      units_readable(piece->from).text, units_readable(piece[1].from).text,
                      node_present(MEMBER(node, "steps")) ? "the rate before" : "a straight line");
            return;
        }
    }
}

/* A day's traffic in a run of minutes would size a group for the night. "from" shows that a part is meant. */
static void warn_of_missed_peak(const Node *node, const CurveDraft *draft)
{
    if (node_present(MEMBER(node, "from")) ||
        !(node_present(MEMBER(node, "source")) || node_present(MEMBER(node, "daily"))))
        return;
    const CurvePiece *pieces = &g_array_index(draft->pieces, CurvePiece, 0);
    const CurvePiece *peak = pieces;
    double reached = pieces->rate;
    for (const CurvePiece *piece = pieces + 1; piece < pieces + draft->pieces->len; piece++) {
        if (piece[-1].from < node->reader->scenario->duration)
            reached = MAX(reached, piece->rate);
        if (piece->rate > peak->rate)
            peak = piece;
    }
    if (peak->rate > CLEARLY_HIGHER * reached)
        node_warn_as(
            node, WARNING_MISSED_PEAK,
            "the run ends before the curve's peak, at %s; lengthen \"duration\", or begin nearer with "
            "\"from\"",
            units_readable(peak->from).text);
}

static void silence_until(CurveDraft *draft, Micros created_at, Micros duration)
{
    if (created_at > 0)
        curve_draft_burst(draft, (Burst){.length = created_at, .every = NEVER}, duration);
}

/* A constant rate that begins when its topic is created. */
static RateCurve curve_from_creation(double rate, Micros created_at, Micros duration)
{
    enum { ROOM = 8 };
    g_auto(CurveDraft) draft = curve_draft_new(ROOM);
    curve_draft_step_to(&draft, 0, rate);
    curve_draft_cut(&draft, 0, duration, NEVER);
    silence_until(&draft, created_at, duration);
    return curve_draft_finish(&draft, 1);
}

static RateCurve read_curve(const Node *node, int room, Micros created_at)
{
    const Micros duration = node->reader->scenario->duration;
    g_auto(CurveDraft) draft = curve_draft_new(room);
    node_is_object(node, CURVE_FIELDS);
    const Micros period = read_shape(node, &draft);
    const Micros from = node_duration(MEMBER(node, "from"));
    const double scale = node_number(MEMBER(node, "scale"));
    if (node_failed(node))
        return (RateCurve){0};
    warn_of_missing_rates(node, &draft, period == NEVER ? from : 0, MIN(from + duration, period));
    warn_of_missed_peak(node, &draft);
    curve_draft_cut(&draft, from, duration, period);
    const Node bursts = node_member(node, "bursts");
    if (node_is_array(&bursts) && cJSON_GetArraySize(bursts.json) > LIMIT_BURSTS)
        node_refuse(&bursts, "it is past the limit of %d bursts; \"every\" repeats one", LIMIT_BURSTS);
    for (Node burst = {0}; node_next(&bursts, &burst);)
        read_burst(&burst, node->parent->key, &draft);
    silence_until(&draft, created_at, duration);
    if (draft.overflowed)
        node_refuse(node, "over the duration, the curves are past the limit of %s points",
                    units_count(LIMIT_CURVE_POINTS).text);
    return node_failed(node) ? (RateCurve){0} : curve_draft_finish(&draft, scale);
}

static void warn_if_curve_was_replaced(const Node *node)
{
    const cJSON *topics = json_get(node->reader->document->as_loaded, "topics");
    if (cJSON_IsObject(json_get(json_get(topics, node->parent->key), "rate")))
        node_warn(node,
                  "a constant rate replaces the scenario's curve; a factor, as in rate=*2, would scale it");
}

void read_rate(const Node *node, Traffic *traffic, int *points_left)
{
    Scenario *scenario = node->reader->scenario;
    if (cJSON_IsArray(node->json)) {
        node_refuse(node, "a curve is an object, as in {\"steps\": [[\"0s\", 100], [\"5m\", 300]]}");
    } else if (cJSON_IsObject(node->json)) {
        traffic->curve = read_curve(node, *points_left, traffic->created_at);
        scenario_keep(scenario, traffic->curve.pieces);
        *points_left -= traffic->curve.count;
    } else {
        traffic->rate = node_number(node);
        warn_if_curve_was_replaced(node);
        if (traffic->created_at > 0 && !node_failed(node)) {
            traffic->curve = curve_from_creation(traffic->rate, traffic->created_at, scenario->duration);
            scenario_keep(scenario, traffic->curve.pieces);
        }
    }
    /* Bursts can multiply up to infinity, and then to NaN. */
    const double records = traffic_varies(traffic) ? traffic->curve.pieces[traffic->curve.count - 1].mass
                                                   : traffic_mass(traffic, scenario->duration);
    if (!(records <= LIMIT_RECORDS))
        node_refuse(node, "over the duration this is past the limit of %g records", LIMIT_RECORDS);
}
