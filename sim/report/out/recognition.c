#include "report/out/recognition.h"

#include "engine/text_file.h"
#include "report/out/checksums.h"
#include "report/out/names.h"
#include "report/out/shapes.h"
#include "report/run/summary.h"
#include "scenario/json/json.h"
#include "study/sweep/manifest.h"

#include <string.h>
#include <sys/stat.h>

/* A plain copy of a folder gives its files new times, in any order, but close together. */
#define COPYING_TIME (2 * SECOND)

/* Neither starting gnuplot nor drawing a PNG takes less, whereas copying a picture does. */
#define LEAST_DRAWING_TIME (5 * MILLISECOND)

enum { LIMIT_WITNESS_BYTES = 256 << 20 };

typedef struct Witness {
    const char *folder;
    const char *html;
    Micros slack; /* by which a file's time may be later than it should be */
} Witness;

typedef struct FileTimes {
    Micros written;
    Micros moved_in;
} FileTimes;

static FileTimes times_of(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    struct stat status = {0};
    lstat(path, &status);
    return (FileTimes){status.st_mtim.tv_sec * SECOND + status.st_mtim.tv_nsec / 1000,
                       status.st_ctim.tv_sec * SECOND + status.st_ctim.tv_nsec / 1000};
}

static char *read_text(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return text_read_own_file(path, LIMIT_WITNESS_BYTES, NULL);
}

static char *with_ending(const char *name, const char *ending)
{
    return g_strdup_printf("%.*s%s", (int)strcspn(name, "."), name, ending);
}

/* The files have their first times if those of some picture still show gnuplot at work. */
static bool times_are_original(const char *folder, const GPtrArray *names)
{
    for (guint i = 0; i < names->len; i++) {
        if (!g_str_has_suffix(names->pdata[i], ".dat"))
            continue;
        g_autofree char *svg = with_ending(names->pdata[i], ".svg");
        g_autofree char *png = with_ending(names->pdata[i], ".png");
        if (times_of(folder, names->pdata[i]).written + LEAST_DRAWING_TIME < times_of(folder, svg).written &&
            times_of(folder, svg).written + LEAST_DRAWING_TIME < times_of(folder, png).written &&
            times_of(folder, png).written <= times_of(folder, REPORT_FILE).written)
            return true;
    }
    return false;
}

static bool is_quoted(const Witness *witness, const char *name)
{
    g_autofree char *text = read_text(witness->folder, name);
    g_autofree char *block = text != NULL ? g_markup_printf_escaped("<pre>%s</pre>", text) : NULL;
    return block != NULL && strstr(witness->html, block) != NULL;
}

static bool is_embedded(const Witness *witness, const char *name)
{
    g_autofree char *path = g_build_filename(witness->folder, name, NULL);
    g_autofree char *bytes = NULL;
    gsize length = 0;
    if (!g_file_get_contents(path, &bytes, &length, NULL))
        return false;
    g_autofree char *encoded = g_base64_encode((const guchar *)bytes, length);
    g_autofree char *source = g_strconcat(";base64,", encoded, "\"", NULL);
    return strstr(witness->html, source) != NULL;
}

static bool should_be_embedded(const Witness *witness, const char *name)
{
    const char *ending = name + strcspn(name, ".");
    g_autofree char *image =
        g_strdup_printf("<img alt=\"%.*s\" src=\"data:image/%s", (int)(ending - name), name, ending + 1);
    return strstr(witness->html, image) != NULL;
}

static void take_text(GMarkupParseContext *context, const char *text, gsize length, void *all, GError **error)
{
    (void)context;
    (void)error;
    g_string_append_len(all, text, (gssize)length);
}

/* The scenario that the report ends with; NULL if it has none. */
static Document *settings_of(const Witness *witness)
{
    static const GMarkupParser parser = {.text = take_text};
    const char *heading = strstr(witness->html, "<h2>Settings</h2>");
    const char *start = heading != NULL ? strstr(heading, "<pre>") : NULL;
    const char *end = start != NULL ? strstr(start, "</pre>") : NULL;
    g_autoptr(GString) text = g_string_new("");
    g_autoptr(GMarkupParseContext) context = g_markup_parse_context_new(&parser, 0, text, NULL);
    if (end == NULL || !g_markup_parse_context_parse(context, start, end + strlen("</pre>") - start, NULL))
        return NULL;
    return document_parse(REPORT_FILE, text->str, text->len, NULL);
}

/* A saved scenario lacks the events that its run's summary says were skipped. */
static void drop_skipped_events(cJSON *events, const cJSON *saved_events, const char *summary)
{
    const cJSON *saved = saved_events != NULL ? saved_events->child : NULL;
    cJSON *event = events != NULL ? events->child : NULL;
    for (int number = 0; event != NULL; number++) {
        cJSON *next = event->next;
        g_autofree char *warning = g_strdup_printf("\"events/%d: skipped", number);
        if (saved != NULL && cJSON_Compare(event, saved, true))
            saved = saved->next;
        else if (strstr(summary, warning) != NULL)
            cJSON_Delete(cJSON_DetachItemViaPointer(events, event));
        event = next;
    }
}

/* Whether scenario.json is the report's scenario, with the defaults written in as `run` writes them. */
static bool is_saved_scenario(const Witness *witness, const char *name)
{
    g_autofree char *text = read_text(witness->folder, name);
    g_autofree char *summary = read_text(witness->folder, "summary.json");
    g_autoptr(cJSON) saved = text != NULL ? cJSON_Parse(text) : NULL;
    g_autoptr(cJSON) summary_json = summary != NULL ? cJSON_Parse(summary) : NULL;
    g_autoptr(Document) settings = settings_of(witness);
    if (saved == NULL || settings == NULL || json_get(summary_json, "fingerprint") == NULL)
        return false;
    drop_skipped_events(json_get(settings->json, "events"), json_get(saved, "events"), summary);
    /* A scenario without a name is called after its file, which only the summary still knows. */
    if (json_given(settings->json, "name") == NULL && json_get(summary_json, "name") != NULL)
        json_set(settings->json, "name", cJSON_Duplicate(json_get(summary_json, "name"), true));
    g_autoptr(Scenario) scenario = scenario_read(settings, NULL);
    g_autoptr(cJSON) resolved = scenario != NULL ? document_resolve(settings, scenario) : NULL;
    g_autofree char *laid_out = json_format(saved);
    return cJSON_Compare(resolved, saved, true) && strcmp(laid_out, text) == 0;
}

static bool is_part_of_picture(const char *name)
{
    return g_str_has_suffix(name, ".dat") || g_str_has_suffix(name, ".svg") || g_str_has_suffix(name, ".png");
}

/* Files that the report does not speak of may be left from an earlier command. */
static bool is_recognised(const Witness *witness, const char *name)
{
    if (strcmp(name, "scenario.json") == 0)
        return is_saved_scenario(witness, name);
    if (strcmp(name, "found.json") == 0)
        return strstr(witness->html, "<h2>found.json</h2>") != NULL && is_quoted(witness, name);
    if ((strcmp(name, "story.txt") == 0 && strstr(witness->html, "<h2>What happened</h2>") != NULL) ||
        (strcmp(name, "check.txt") == 0 && strstr(witness->html, "<title>rebalsim check: ") != NULL))
        return is_quoted(witness, name);
    if (should_be_embedded(witness, name))
        return is_embedded(witness, name);
    g_autofree char *script = with_ending(name, ".gp");
    return times_of(witness->folder, name).written <=
               times_of(witness->folder, REPORT_FILE).written + witness->slack &&
           out_file_has_shape(witness->folder, name) &&
           (!is_part_of_picture(name) || out_file_has_shape(witness->folder, script));
}

static void add_witnessed(GHashTable *checksums, const Witness *witness, const GPtrArray *names,
                          const char *all_names)
{
    Micros last_moved_in = 0;
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        if (strcmp(name, REPORT_FILE) == 0 || !out_name_fits(all_names, name) ||
            !is_recognised(witness, name))
            continue;
        checksums_add(checksums, witness->folder, name);
        last_moved_in = MAX(last_moved_in, times_of(witness->folder, name).moved_in);
    }
    /* The report was written before the other files were moved into the folder. */
    if (last_moved_in == 0 ||
        times_of(witness->folder, REPORT_FILE).written <= last_moved_in + witness->slack)
        checksums_add(checksums, witness->folder, REPORT_FILE);
}

GHashTable *checksums_by_recognition(const char *folder, const GPtrArray *names, const char *all_names)
{
    GHashTable *checksums = checksums_new();
    g_autofree char *html = out_file_has_shape(folder, REPORT_FILE) ? read_text(folder, REPORT_FILE) : NULL;
    if (html != NULL)
        add_witnessed(checksums,
                      &(Witness){folder, html, times_are_original(folder, names) ? 0 : COPYING_TIME}, names,
                      all_names);
    if (manifest_is_plain(folder))
        checksums_add(checksums, folder, MANIFEST_FILE);
    return checksums;
}
