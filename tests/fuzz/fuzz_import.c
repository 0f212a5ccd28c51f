/* Fuzzes the import of users' files. Each part's first line is its name, or a flag and its value. */
#include "fuzz.h"
#include "import/import.h"

static void check_text(const char *text)
{
    g_assert(text != NULL && g_utf8_validate(text, -1, NULL));
}

static void use(const Import *import)
{
    static const char *const KEYS[] = {"session.timeout.ms",
                                       "max.poll.records",
                                       "group.instance.id",
                                       "partition.assignment.strategy",
                                       "commit",
                                       "threads",
                                       "count",
                                       "autoscale/max",
                                       "events/deploy/grace",
                                       NULL};
    const GArray *notes = import_notes(import);
    for (guint i = 0; i < notes->len; i++)
        check_text(g_array_index(notes, ImportNote, i).text);
    for (const char *const *key = KEYS; *key != NULL; key++) {
        g_autofree char *set = import_fix(import, *key, "10");
        g_autofree char *unset = import_fix(import, *key, NULL);
        check_text(set);
        check_text(unset);
    }
    g_autoptr(Document) document = import_document(import);
    g_autofree char *printed = cJSON_PrintUnformatted(document->json);
    check_text(printed);
    g_autoptr(GError) error = NULL;
    g_autoptr(Scenario) scenario = scenario_read(document, &error);
    fuzz_check(scenario != NULL, error);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = fuzz_text(data, size);
    g_auto(GStrv) parts = g_strsplit(text, FUZZ_SEPARATOR, 8);
    ImportOptions options = {.profiles = (char *[2]){0}, .environment = (char *[2]){0}};
    const struct {
        const char *flag;
        char **value;
    } flags[] = {{"--profile", options.profiles}, {"--env", options.environment},
                 {"--group", &options.group},     {"--interval", &options.interval},
                 {"--gc", &options.gc},           {"--workload", &options.workload}};
    g_autoptr(Import) import = import_new(&options);
    g_autoptr(GError) error = NULL;
    int files = 0;
    for (char **part = parts; *part != NULL && error == NULL; part++) {
        char *body = strchr(*part, '\n');
        if (body == NULL)
            continue;
        *body++ = '\0';
        for (size_t i = 0; i < G_N_ELEMENTS(flags); i++)
            if (strcmp(*part, flags[i].flag) == 0 && g_utf8_validate(body, -1, NULL))
                *flags[i].value = body;
        if (**part != '-')
            files += import_add(import, *part, body, strlen(body), &error);
    }
    if (files == 0 || error != NULL)
        return 0;
    const bool finished = import_finish(import, &error);
    fuzz_check(finished, error);
    if (finished)
        use(import);
    return 0;
}
