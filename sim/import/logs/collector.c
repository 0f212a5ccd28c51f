#include "import/logs/collector.h"

#include "engine/dates.h"
#include "scenario/json/parse.h"

#include <string.h>

/* The name of the pod or container, as these write it: kubectl logs --prefix, docker compose, stern with and
 * without a namespace, and grep. */
#define SOURCE                                                                                               \
    "\\[(pod/[^\\]]++)\\] |([\\w.-]++) ++\\| |"                                                              \
    "[a-z][a-z0-9-]*+ ([a-z][a-z0-9.-]*-[a-z0-9]{8,10}-[a-z0-9]{5} [a-z][a-z0-9-]*+) |"                      \
    "([a-z][a-z0-9.]*+(?:-[a-z0-9]++)++ [a-z][a-z0-9-]*+) "                                                  \
    "|([\\w./-]+)\\.log:(?:\\d{1,9}:(?!\\d\\d:\\d\\d[.,]))?"

/* These put their own stamp first, and then a host and a program, or one name: syslog and journalctl in the
 * old form and with ISO dates, RFC 5424, aws logs tail, and Loki's logcli. A process id is left out, since it
 * changes with each restart while the service stays the same. */
#define ISO_DATE "(\\d{4}-\\d\\d-\\d\\dT[\\d:.]++(?:Z|[+-]\\d\\d:?\\d\\d))"
#define STAMP_THEN_SOURCE                                                                                    \
    "()[A-Z][a-z]{2} [ \\d]\\d [\\d:.]++ (\\S++) ([^\\s:\\[]++)(?:\\[\\d++\\])?: |" ISO_DATE                 \
    " ([a-z0-9][\\w.-]*+) ([\\w./@-]++)\\[\\d++\\]: |"                                                       \
    "<\\d++>1 " ISO_DATE " (\\S++) (\\S++) \\S++ \\S++ (?:-|(?:\\[[^\\]]*+\\])++) |"                         \
    "(\\S{19}\\.\\d{6}\\+00:00) ([\\w.-]++(?:/[\\w.-]++)++) |" ISO_DATE                                      \
    " \\{(?:[^}]*? )?pod=\"([^\"]++)\"[^}]*+\\} +"

/* The stamp of kubectl logs --timestamps, and of the files of containerd and CRI-O, in which P marks a part
 * of a line. JDK 8's own date is followed by a colon, and so does not match. */
#define STAMP "(\\d{4}-\\d\\d-\\d\\dT[\\d:.]++(?:Z|[+-]\\d\\d:\\d\\d))(?: std(?:out|err) ([FP]))?(?: |$)"

enum { GROUP_SOURCE = 1, GROUP_STAMP, GROUP_PART };

struct Collector {
    GRegex *prefix;
    GRegex *stamp_first;
    GString *text;
    GString *source;
    bool is_incomplete;
};

Collector *collector_new(void)
{
    const Collector collector = {
        g_regex_new("^(?|" SOURCE ")?(?:" STAMP ")?", G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL),
        g_regex_new("^(?|" STAMP_THEN_SOURCE ")", G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL), g_string_new(""),
        g_string_new(""), false};
    return g_memdup2(&collector, sizeof collector);
}

void collector_free(Collector *collector)
{
    g_regex_unref(collector->prefix);
    g_regex_unref(collector->stamp_first);
    g_string_free(collector->text, TRUE);
    g_string_free(collector->source, TRUE);
    g_free(collector);
}

/* Docker's own files have an object on each line. Returns false for any other line. */
static bool unwrap_json(Collector *collector, const char *written, Micros *collected)
{
    g_autoptr(cJSON) json = written[0] == '{' ? json_parse_unchecked(written) : NULL;
    const char *text =
        cJSON_GetStringValue(json_get(json, json_get(json, "log") != NULL ? "log" : "message"));
    const char *time = cJSON_GetStringValue(json_get(json, "time"));
    if (text != NULL)
        g_string_append(collector->text, text);
    if (text != NULL && time != NULL)
        date_parse_time(time, DATE_ISO_8601, collected);
    return text != NULL;
}

/* Returns false for any other line. */
static bool unwrap_stamp_first(Collector *collector, const char *written, Micros *collected)
{
    g_autoptr(GMatchInfo) match = NULL;
    int end = 0;
    if (!g_regex_match(collector->stamp_first, written, 0, &match))
        return false;
    g_match_info_fetch_pos(match, 0, NULL, &end);
    g_autofree char *stamp = g_match_info_fetch(match, 1);
    g_autofree char *name = g_match_info_fetch(match, 2);
    g_autofree char *program = g_match_info_fetch(match, 3);
    g_string_append(collector->text, written + end);
    g_string_assign(collector->source, name);
    if (program != NULL && program[0] != '\0') {
        g_string_append_printf(collector->source, "/%s", program);
        /* That is how rsyslog writes a tab. */
        g_string_replace(collector->text, "#011", "\t", 0);
    }
    if (stamp[0] != '\0' && g_str_is_ascii(stamp))
        date_parse_time(stamp, DATE_ISO_8601, collected);
    return true;
}

static void unwrap_prefix(Collector *collector, const char *written, Micros *collected)
{
    g_autoptr(GMatchInfo) match = NULL;
    int end = 0;
    if (g_regex_match(collector->prefix, written, 0, &match))
        g_match_info_fetch_pos(match, 0, NULL, &end);
    g_string_append(collector->text, written + end);
    if (end == 0)
        return;
    g_autofree char *source = g_match_info_fetch(match, GROUP_SOURCE);
    g_autofree char *stamp = g_match_info_fetch(match, GROUP_STAMP);
    g_autofree char *part = g_match_info_fetch(match, GROUP_PART);
    g_string_assign(collector->source, source != NULL ? source : "");
    if (stamp != NULL && stamp[0] != '\0')
        date_parse_time(stamp, DATE_ISO_8601, collected);
    collector->is_incomplete = g_strcmp0(part, "P") == 0;
}

CollectedLine collector_unwrap(Collector *collector, const char *written)
{
    Micros collected = NEVER;
    if (!collector->is_incomplete)
        g_string_truncate(collector->text, 0);
    collector->is_incomplete = false;
    g_string_truncate(collector->source, 0);
    if (!unwrap_json(collector, written, &collected) && !unwrap_stamp_first(collector, written, &collected))
        unwrap_prefix(collector, written, &collected);
    return (CollectedLine){collector->is_incomplete ? NULL : g_strstrip(collector->text->str),
                           collector->source->str, collected};
}
