#include "scenario/read/notes.h"

#include "engine/units.h"
#include "scenario/read/distribution.h"

#include <math.h>
#include <string.h>

/* Keeps three digits, or all that stand before the point. */
static Text readable_rate(double rate)
{
    Text text;
    g_snprintf(text.text, sizeof text.text, "%.3g", rate);
    return rate >= 100 ? units_count(rate) : text;
}

static char *note_on_rates(const Node *curve)
{
    const Node list = node_member(curve, json_given(curve->json, "steps") != NULL ? "steps" : "points");
    double lowest = HUGE_VAL;
    double highest = 0;
    Micros span = 0;
    for (Node point = {0}; node_next(&list, &point);) {
        if (!cJSON_IsArray(point.json) || cJSON_GetArraySize(point.json) != 2)
            return NULL;
        span = node_duration_or(&(Node){curve->reader, point.json->child, &point, NULL, 0}, 0);
        const double rate = node_number(&(Node){curve->reader, point.json->child->next, &point, NULL, 1});
        lowest = fmin(lowest, rate);
        highest = fmax(highest, rate);
    }
    if (isinf(lowest))
        return NULL;
    GString *note = g_string_new("");
    g_string_printf(note, "%.200s spans %s, with %s to %s records a second",
                    node_text(MEMBER(curve, "source"), ""), units_readable(span).text,
                    readable_rate(lowest).text, readable_rate(highest).text);
    if (node_number(MEMBER(curve, "scale")) != 1)
        g_string_append_printf(note, " before the scale of %g", node_number(MEMBER(curve, "scale")));
    if (node_present(MEMBER(curve, "read_as")))
        g_string_append_printf(note, "; it was read as %.500s", node_text(MEMBER(curve, "read_as"), ""));
    return g_string_free(note, FALSE);
}

static char *note_on_percentiles(const Node *node)
{
    const Distribution table = read_distribution(node);
    if (node_failed(node))
        return NULL;
    return g_strdup_printf(node_present(MEMBER(node, "mean"))
                               ? "the percentiles are joined so as to give the measured mean of %s, and no "
                                 "time exceeds %s"
                               : "the percentiles imply a mean of %s, and no time exceeds %s",
                           units_readable(micros_round(table.mean_us)).text,
                           units_readable(micros_round(table.points[table.point_count - 1].value_us)).text);
}

/* NOLINTNEXTLINE(misc-no-recursion): the parser limits the depth. */
static void gather_notes(const Node *node, const char *place, GPtrArray *notes)
{
    const bool is_percentiles =
        node->parent != NULL &&
        g_strcmp0(cJSON_GetStringValue(json_get(node->json, "distribution")), "percentiles") == 0;
    const bool is_measured_rate =
        g_strcmp0(node->key, "rate") == 0 && cJSON_IsString(json_get(node->json, "source"));
    if (is_percentiles || is_measured_rate) {
        g_autofree char *note = is_percentiles ? note_on_percentiles(node) : note_on_rates(node);
        if (note != NULL && !node_failed(node))
            g_ptr_array_add(notes, g_strdup_printf("%s: %s", place + 1, note));
        return;
    }
    for (Node child = {0}; node_next(node, &child);) {
        /* The marks under "assumed" are copies of values that stand elsewhere. */
        if (child.json->child == NULL || (node->parent == NULL && strcmp(child.key, "assumed") == 0))
            continue;
        g_autofree char *inner = child.key != NULL ? g_strdup_printf("%s/%.100s", place, child.key)
                                                   : g_strdup_printf("%s/%d", place, child.index);
        gather_notes(&child, inner, notes);
    }
}

GPtrArray *document_notes(const Document *document)
{
    /* The readers keep their texts and warnings in a scenario, which is of no other use here. */
    g_autoptr(Scenario) scratch = scenario_new();
    Reader reader = {.document = document, .scenario = scratch};
    const Node root = {.reader = &reader, .json = document->json};
    GPtrArray *notes = g_ptr_array_new_with_free_func(g_free);
    gather_notes(&root, "", notes);
    g_clear_error(&reader.error);
    return notes;
}
