#include "import/containers/candidates.h"

#include "engine/failure.h"
#include "engine/text.h"
#include "import/core/names.h"
#include "import/core/notes.h"
#include "import/core/state.h"

#include <string.h>

enum { MOST_NAMES_SHOWN = 10 };

#define FOR_EACH_CANDIDATE(each, array)                                                                      \
    for (Candidate * (each) = (Candidate *)(void *)(array)->data;                                            \
         (each) != NULL && (each) < (Candidate *)(void *)(array)->data + (array)->len; (each)++)

bool is_coordinator_variable(const char *name)
{
    return name != NULL &&
           (g_str_has_prefix(name, "KAFKA_GROUP_") || g_str_has_prefix(name, "KAFKA_CFG_GROUP_"));
}

/* The last property of the files of settings whose canonical key ends so; NULL if there is none. */
static const Property *find_ending(const Sources *sources, const char *ending)
{
    const GPtrArray *const lists[] = {sources->plain, sources->spring};
    const Property *found = NULL;
    for (size_t list = 0; list < G_N_ELEMENTS(lists); list++) {
        for (guint i = 0; i < lists[list]->len; i++) {
            const GPtrArray *document = lists[list]->pdata[i];
            for (guint j = 0; j < document->len; j++)
                if (g_str_has_suffix(((const Property *)document->pdata[j])->canonical, ending))
                    found = document->pdata[j];
        }
    }
    return found;
}

/* The files of settings that were given say whose they are. A Connect worker is the application if one of
 * them is a connector's, or if there are none and the worker itself sets something for its consumers. */
static void weigh_by_settings(const Sources *sources, GArray *candidates)
{
    const Property *name = find_ending(sources, ".application.name");
    const bool has_connector = find_ending(sources, "connector.class") != NULL;
    const bool has_files = sources->plain->len + sources->spring->len > 0;
    FOR_EACH_CANDIDATE(candidate, candidates)
    {
        const bool is_worker = candidate->tool != NULL && candidate->tool->role == TOOL_WORKER;
        if (is_worker && (has_connector || (!has_files && (candidate->signs & SETS_CONSUMER) != 0))) {
            candidate->tool = NULL;
            candidate->signs = has_connector ? NAMED_BY_SETTINGS : SPEAKS_OF_KAFKA;
        }
        if (name != NULL && name->value != NULL && g_strcmp0(name->value, candidate->name) == 0)
            candidate->signs |= NAMED_BY_SETTINGS;
    }
}

static unsigned weight_of_candidate(const Candidate *candidate)
{
    return 2 * (candidate->signs & ~(unsigned)SPEAKS_OF_JAVA) + candidate->is_built;
}

static bool outranks(const Candidate *one, const Candidate *other)
{
    if (one->is_dormant != other->is_dormant &&
        weight_of_candidate(one) / 2 == weight_of_candidate(other) / 2)
        return other->is_dormant;
    return weight_of_candidate(one) > weight_of_candidate(other);
}

/* A Compose file holds a whole system. Beside a broker, a service that is neither built nor speaks of Kafka
 * is somebody else's program. */
static bool is_contender(const Candidate *candidate, bool has_tools)
{
    return candidate->tool == NULL && (candidate->kind != CANDIDATE_SERVICE || !has_tools ||
                                       candidate->signs != 0 || candidate->is_built);
}

/* Returns a new text with the names of the applications other than `chosen`, as far as they may be shown. */
static char *names_of_others(const Import *import, const GArray *candidates, const Candidate *chosen)
{
    GString *names = g_string_new("");
    int shown = 0;
    FOR_EACH_CANDIDATE(other, candidates)
    {
        if (shown > MOST_NAMES_SHOWN || other == chosen || other->tool != NULL || other->name == NULL ||
            !text_consists_of(other->name, TEXT_NAME) || !secrets_allow_name(import, other->name))
            continue;
        g_string_append_printf(names, "%s%s", shown == 0 ? ": " : ", ",
                               shown < MOST_NAMES_SHOWN ? other->name : "...");
        shown++;
    }
    return g_string_free(names, FALSE);
}

static void warn_of_rivals(Import *import, const GArray *candidates, const Candidate *chosen)
{
    int count = 0;
    FOR_EACH_CANDIDATE(other, candidates)
    {
        count += other->tool == NULL && (other == chosen || other->kind != CANDIDATE_SERVICE ||
                                         weight_of_candidate(other) >= MIN(weight_of_candidate(chosen), 2));
    }
    g_autofree char *names = names_of_others(import, candidates, chosen);
    if (count > 1)
        note_add(import, WARNING("several-workloads", chosen->origin, NULL),
                 "this workload is imported, of %d; --workload NAME chooses another%s", count, names);
}

static bool choose_named(Import *import, const GArray *candidates, const Candidate **chosen, GError **error)
{
    const char *flag = import->options->workload;
    g_autofree char *wanted = g_strndup(flag, strcspn(flag, "/"));
    FOR_EACH_CANDIDATE(candidate, candidates)
    {
        if (g_strcmp0(candidate->name, wanted) == 0 && (*chosen == NULL || outranks(candidate, *chosen)))
            *chosen = candidate;
    }
    if (*chosen == NULL) {
        g_autofree char *names = names_of_others(import, candidates, NULL);
        return refuse(error,
                      "--workload %s: no file has a workload, a service or a sink connector of that name%s%s",
                      flag, names[0] != '\0' ? "; there are" : "", names);
    }
    const Tool *tool = (*chosen)->tool;
    return tool == NULL || tool->role >= TOOL_WORKER || strchr(flag, '/') != NULL ||
           refuse_in_as(error, FAILURE_NO_CONSUMER, &(*chosen)->origin, "this is %s, and not a consumer",
                        tool->description);
}

void note_unread_broker(Import *import, Origin origin)
{
    note_add(
        import, REMARK("unread-broker", origin_without_key(&origin), NULL),
        "the brokers' settings for groups are not taken from here; if your real brokers have them, give them "
        "with --set");
}

static void report_tools(Import *import, const GArray *candidates, const Candidate *chosen)
{
    const Candidate *first = NULL;
    FOR_EACH_CANDIDATE(candidate, candidates)
    {
        if (candidate->tool != NULL && (first == NULL || candidate->tool < first->tool))
            first = candidate;
    }
    if (first != NULL && chosen == NULL)
        note_pass_over(import, first->origin,
                       import_format(import,
                                     "this is %s, and nothing else that is run here can be the consumer",
                                     first->tool->description));
    if (first != NULL && first->tool->role == TOOL_BROKER && first->group_setting.file != NULL)
        note_unread_broker(import, first->group_setting);
}

bool candidates_choose(Import *import, const Sources *sources, GArray *candidates, const Candidate **chosen,
                       GError **error)
{
    bool has_tools = false;
    *chosen = NULL;
    weigh_by_settings(sources, candidates);
    if (import->options->workload != NULL && !choose_named(import, candidates, chosen, error))
        return false;
    FOR_EACH_CANDIDATE(candidate, candidates)
    {
        has_tools |= candidate->tool != NULL && candidate->tool->role <= TOOL_HELPER;
    }
    if (*chosen == NULL) {
        FOR_EACH_CANDIDATE(candidate, candidates)
        {
            if (is_contender(candidate, has_tools) && (*chosen == NULL || outranks(candidate, *chosen)))
                *chosen = candidate;
        }
        if (*chosen != NULL)
            warn_of_rivals(import, candidates, *chosen);
    }
    report_tools(import, candidates, *chosen);
    return true;
}
