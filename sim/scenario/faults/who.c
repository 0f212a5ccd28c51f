#include "scenario/faults/who.h"

#include "scenario/application/dependencies.h"
#include "scenario/json/node_warning.h"
#include "scenario/scenario_limits.h"

#include <string.h>

static double number_as_loaded(const cJSON *entry, const char *key)
{
    const cJSON *json = json_get(entry, key);
    return cJSON_IsString(json)   ? g_ascii_strtod(json->valuestring, NULL)
           : cJSON_IsNumber(json) ? json->valuedouble
                                  : 0;
}

/* Whether the file as it was loaded had this consumer, before an override of `count` or `threads`. */
static bool was_removed_by_override(const Document *document, const char *name)
{
    const cJSON *entries = json_get(document->as_loaded, "consumers");
    for (const cJSON *entry = cJSON_IsObject(entries) ? entries->child : NULL; entry != NULL;
         entry = entry->next) {
        if (!g_str_has_prefix(name, entry->string))
            continue;
        char *rest = (char *)name + strlen(entry->string);
        bool in_range = true;
        if (rest[0] == '-' && g_ascii_isdigit(rest[1]))
            in_range = (double)g_ascii_strtoull(rest + 1, &rest, 10) < number_as_loaded(entry, "count");
        if (rest[0] == '-' && rest[1] == 't' && g_ascii_isdigit(rest[2]))
            in_range &= (double)g_ascii_strtoull(rest + 2, &rest, 10) < number_as_loaded(entry, "threads");
        if (in_range && *rest == '\0')
            return true;
    }
    return false;
}

static const Target *find_target(const Node *who, const char *name)
{
    const Scenario *scenario = who->reader->scenario;
    Nearest nearest = {.typed = name};
    const Target *target = g_hash_table_lookup(who->reader->targets, nearest.typed);
    if (target == NULL && was_removed_by_override(who->reader->document, nearest.typed)) {
        node_warn_as(who->key != NULL ? who->parent : who, WARNING_SKIPPED, "skipped: an override removed %s",
                     name);
    } else if (target == NULL) {
        for (int i = 0; i < scenario->entry_count; i++)
            nearest_offer(&nearest, scenario->entries[i].name);
        for (int i = 0; i < scenario->consumer_count; i++)
            nearest_offer(&nearest, scenario->consumers[i].name);
        for (int i = 0; i < scenario->dependency_count; i++)
            nearest_offer(&nearest, scenario->dependencies[i].name);
        node_refuse_unknown(who, "consumer", &nearest);
    }
    return target;
}

/* No name holds a blank or a percent sign. */
static bool is_portion(const char *text)
{
    return strchr(text, '%') != NULL || strstr(text, " of ") != NULL;
}

/* Returns the name after "of", an empty text if there is none, or NULL if the text is no portion. */
static const char *parse_portion(const char *text, PodPortion *portion)
{
    char *end = NULL;
    portion->amount = g_ascii_isdigit(text[0]) ? g_ascii_strtod(text, &end) : 0;
    if (end == NULL)
        return NULL;
    end += strspn(end, " ");
    portion->is_percent = *end == '%';
    end += portion->is_percent;
    end += strspn(end, " ");
    const bool is_in_range =
        portion->is_percent ? portion->amount <= 100
                            : portion->amount <= LIMIT_CONSUMERS && portion->amount == floor(portion->amount);
    if (!is_in_range || portion->amount <= 0)
        return NULL;
    if (g_str_has_prefix(end, "of "))
        return end + 2 + strspn(end + 2, " ");
    return *end == '\0' && portion->is_percent ? end : NULL;
}

static void add_part(GArray *parts, WhoPart part)
{
    for (guint i = 0; i < parts->len; i++) {
        const WhoPart *known = &g_array_index(parts, WhoPart, i);
        if (known->target.first_consumer == part.target.first_consumer &&
            known->target.consumer_count == part.target.consumer_count &&
            known->dependency == part.dependency && known->portion.amount == part.portion.amount)
            return;
    }
    g_array_append_val(parts, part);
}

/* A portion is the pods with the lowest numbers, so a "start" finds those that a "crash" took. */
static void add_entry(GArray *parts, const EntrySpec *entry, PodPortion portion, int item)
{
    WhoPart part = {.target = {entry, entry->first_consumer, entry->consumer_count},
                    .is_whole_entry = portion.amount == 0,
                    .item = item};
    if (entry->has_changing_pods)
        part.portion = portion;
    else
        part.target.consumer_count = pod_portion_of(portion, entry->count) * entry->threads;
    add_part(parts, part);
}

static void add_every_entry(GArray *parts, const Scenario *scenario, PodPortion portion, int item)
{
    for (int i = 0; i < scenario->entry_count; i++)
        add_entry(parts, &scenario->entries[i], portion, item);
}

static void read_portion(const Node *node, const char *text, int item, GArray *parts)
{
    PodPortion portion = {0};
    const char *name = parse_portion(text, &portion);
    if (name == NULL) {
        node_refuse(
            node,
            "write a share as \"25%%\", \"25%% of ENTRY\" or \"2 of ENTRY\", above 0 and at most 100%%");
        return;
    }
    if (*name == '\0') {
        add_every_entry(parts, node->reader->scenario, portion, item);
        return;
    }
    const Target *target = find_target(node, name);
    if (target != NULL && strcmp(target->entry->name, name) != 0)
        node_refuse(node, "a share is of a whole entry, here \"%s\"", target->entry->name);
    else if (target != NULL)
        add_entry(parts, target->entry, portion, item);
}

static void read_item(const Node *node, int item, GArray *parts)
{
    const char *text = node_text(node, "");
    const DependencySpec *dependency = find_dependency(node->reader->scenario, text);
    if (node_failed(node))
        return;
    if (is_portion(text)) {
        read_portion(node, text, item, parts);
        return;
    }
    if (dependency != NULL) {
        add_part(parts, (WhoPart){.dependency = dependency, .item = item});
        return;
    }
    const Target *target = find_target(node, text);
    if (target != NULL)
        add_part(parts, (WhoPart){.target = *target,
                                  .is_whole_entry = strcmp(target->entry->name, text) == 0,
                                  .item = item});
}

GArray *read_who(const Node *who)
{
    enum { MOST_ITEMS = 1000 };
    GArray *parts = g_array_new(FALSE, FALSE, sizeof(WhoPart));
    if (node_failed(who))
        return parts;
    if (who->json == NULL)
        add_every_entry(parts, who->reader->scenario, (PodPortion){0}, 0);
    else if (!cJSON_IsArray(who->json))
        read_item(who, 0, parts);
    else if (who->json->child == NULL || cJSON_GetArraySize(who->json) > MOST_ITEMS)
        node_refuse(who, "a list has from 1 to the limit of %d names", MOST_ITEMS);
    else
        for (Node item = {0}; node_next(who, &item);)
            read_item(&item, item.index, parts);
    return parts;
}

static bool item_may_name(const Node *node, const char *entry)
{
    const char *text = node_text(node, "");
    const char *name = is_portion(text) ? parse_portion(text, &(PodPortion){0}) : text;
    if (name == NULL || !g_str_has_prefix(name, entry))
        return name != NULL && name != text && *name == '\0';
    return g_regex_match_simple("^(-\\d+)?(\\.b)?(-t\\d+)?$", name + strlen(entry), 0, 0);
}

bool who_may_name(const Node *who, const char *entry)
{
    if (!cJSON_IsArray(who->json))
        return who->json == NULL || item_may_name(who, entry);
    for (Node item = {0}; node_next(who, &item);)
        if (item_may_name(&item, entry))
            return true;
    return false;
}
