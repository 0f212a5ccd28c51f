/* Gives each input to the readers of JSON, TOML, pipelines and HOCON. A whole import is too slow to take a
 * fuzzer deep into those. */
#include "engine/text.h"
#include "fuzz.h"
#include "import/import.h"
#include "import/syntaxes/hocon_values.h"
#include "import/syntaxes/json.h"
#include "import/syntaxes/pipeline.h"
#include "import/syntaxes/toml.h"

typedef bool (*SyntaxReader)(Import *import, const InputFile *file, GPtrArray *properties, GError **error);

static bool read_pipeline(Import *import, const InputFile *file, GPtrArray *properties, GError **error)
{
    guint inputs = 0;
    return pipeline_read_inputs(import, file, "kafka", &inputs, properties, error);
}

/* The file includes itself once, so that what is included has something in it. */
static bool include_once(void *context, const InputFile *from, const char *name, const InputFile **found,
                         GError **error)
{
    (void)name;
    (void)error;
    *found = (*(int *)context)++ == 0 ? from : NULL;
    return true;
}

static bool read_hocon(Import *import, const InputFile *file, GPtrArray *properties, GError **error)
{
    int includes = 0;
    g_autoptr(GArray) assignments = hocon_assignments_new();
    g_autoptr(GPtrArray) environment = properties_new();
    HoconDocument document = {import, assignments, .find_include = include_once, .context = &includes};
    return hocon_parse(&document, file, error) &&
           hocon_settle(&document, &(Sources){.environment = environment}, properties, error);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const SyntaxReader READERS[] = {json_read_properties, toml_read_properties, read_pipeline,
                                           read_hocon};
    static const ImportOptions OPTIONS = {0};
    g_autofree char *bytes = fuzz_text(data, size);
    g_autofree char *text = text_clean(bytes, strlen(bytes));
    const InputFile file = {"input", "input", text, FORM_HOCON};
    for (size_t i = 0; i < G_N_ELEMENTS(READERS); i++) {
        g_autoptr(Import) import = import_new(&OPTIONS);
        g_autoptr(GPtrArray) properties = properties_new();
        g_autoptr(GError) error = NULL;
        const bool is_read = READERS[i](import, &file, properties, &error);
        fuzz_check(is_read, error);
        for (guint j = 0; j < properties->len; j++) {
            const Property *property = properties->pdata[j];
            g_assert(property->origin.line > 0 &&
                     g_str_has_suffix(property->origin.key, property->origin.leaf));
        }
    }
    return 0;
}
