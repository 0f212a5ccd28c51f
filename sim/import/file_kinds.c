#include "import/file_kinds.h"

#include "engine/failure.h"
#include "engine/text.h"
#include "import/describe/describe.h"
#include "import/gc/pauses.h"
#include "import/logs/client_log.h"
#include "import/platforms/appsettings.h"
#include "import/platforms/connectors.h"
#include "import/platforms/hocon_files.h"
#include "import/platforms/logstash.h"
#include "import/platforms/vector.h"
#include "import/properties/plain.h"
#include "import/properties/variables.h"
#include "import/spring/load.h"
#include "import/yaml/load.h"

#include <string.h>

enum { SEARCHED_BYTES = 1 << 20 };

/* A manifest may be written in JSON, which is also YAML. */
#define MANIFEST_IN_JSON "\"apiVersion\""

static const FileKind FILE_KINDS[] = {
    {FORM_JAVA_PROPERTIES, "properties", .name_pattern = "(?i)\\.(properties|env)$",
     .sign = "(?m)^[ \t]*+(export )?(spring\\.|SPRING_|"
             "(group|bootstrap|session|heartbeat|max|enable|auto|partition|fetch|client|metadata)"
             "\\.[a-z.]++[ \t=:])",
     .sign_rank = 4, .load = plain_load},
    {FORM_SPRING_PROPERTIES, .variant_of = FORM_JAVA_PROPERTIES, .claims = spring_claims_properties,
     .load = spring_load_properties},
    {FORM_ENVIRONMENT, .variant_of = FORM_JAVA_PROPERTIES, .claims = variables_claim_file,
     .load = variables_load_file},
    {FORM_LINE_PROPERTIES, .variant_of = FORM_JAVA_PROPERTIES, .claims = plain_has_line_syntax,
     .load = plain_load},
    {FORM_SPRING_YAML, "Spring Boot YAML, a Kubernetes manifest, a Compose file",
     .name_pattern = "(?i)\\.ya?ml$", .sign = "(?m)^(apiVersion|kind|spring|services):|" MANIFEST_IN_JSON,
     .sign_rank = 2, .load = yaml_load_file},
    {FORM_CONNECTOR_JSON, "a connector's JSON", .recognises = connectors_recognise_json,
     .load = connectors_load_json, .gather = connectors_gather},
    {FORM_APPSETTINGS, "appsettings.json", .recognises = appsettings_recognise, .gather = appsettings_gather},
    {FORM_LOGSTASH, "a Logstash pipeline", .recognises = logstash_recognise, .gather = logstash_gather},
    {FORM_VECTOR_TOML, "Vector's configuration", .recognises = vector_recognise_toml, .load = vector_load},
    {FORM_VECTOR_JSON, .recognises = vector_recognise_json, .load = vector_load},
    {FORM_HOCON, "HOCON", .recognises = hocon_files_recognise, .gather = hocon_files_gather},
    {FORM_CLIENT_LOG, "a log with \"ConsumerConfig values:\"", .phrase = "ConsumerConfig values",
     .sign = "(?m)^[ \t]*+(key|value)\\.deserializer = class ", /* a block pasted without its heading */
     .sign_rank = 3, .may_be_json = true, .read = client_log_read_files, .shows_groups = true},
    {FORM_DESCRIBE, "the table of kafka-consumer-groups --describe",
     .sign = "LOG[- ]END[- ]OFFSET|CONSUMER-ID .*#PARTITIONS", .sign_rank = 0, .read = describe_read_files,
     .shows_groups = true},
    {FORM_GC_LOG, "a GC log",
     .sign = "GC\\(\\d|\\[GC[- ]|\\[Full GC|application threads were stopped|\\[gc[] ,]|"
             "Allocation Stall \\(|\\[Pause (Init|Final|Full|Degenerated)",
     .sign_rank = 1, .may_be_json = true,
     /* A pod's output holds the JVM's lines among the client's. */
     .mixed_into = FORM_CLIENT_LOG,
     .mixed_sign =
         "GC\\(\\d+\\)[^\\n]* Pause [^\\n]*\\dms|\\[(Full )?GC \\([^\\n]* secs\\]|Allocation Stall \\(",
     .read = gc_read_files},
    {.form = FORM_ASSUMED},
};

const FileKind *file_kinds(void)
{
    return FILE_KINDS;
}

const FileKind *file_kind_of_form(Form form)
{
    const FileKind *kind = FILE_KINDS;
    while (kind->form != form && kind->form != FORM_ASSUMED)
        kind++;
    g_assert(kind->form == form && (kind->load == NULL || kind->read == NULL));
    return kind;
}

static bool is_json(const char *text)
{
    return text[strspn(text, " \t\n")] == '{';
}

static bool is_scenario(const char *text)
{
    return is_json(text) && strstr(text, MANIFEST_IN_JSON) == NULL &&
           text_matches("\"(consumers|topics)\"\\s*+:\\s*+{", text);
}

static const FileKind *kind_by_name(const char *name)
{
    for (const FileKind *kind = FILE_KINDS; kind->form != FORM_ASSUMED; kind++)
        if (kind->name_pattern != NULL && text_matches(kind->name_pattern, name))
            return kind;
    return NULL;
}

static const FileKind *kind_by_phrase(const char *text)
{
    for (const FileKind *kind = FILE_KINDS; kind->form != FORM_ASSUMED; kind++)
        if (kind->phrase != NULL && strstr(text, kind->phrase) != NULL)
            return kind;
    return NULL;
}

static const FileKind *kind_by_name_and_text(const char *name, const char *text)
{
    if (kind_by_name(name) != NULL || kind_by_phrase(text) != NULL ||
        (is_json(text) && strstr(text, MANIFEST_IN_JSON) != NULL && strstr(text, "\"kind\"") != NULL))
        return NULL;
    for (const FileKind *kind = FILE_KINDS; kind->form != FORM_ASSUMED; kind++)
        if (kind->recognises != NULL && kind->recognises(name, text))
            return kind;
    return NULL;
}

static const FileKind *kind_by_text(const char *text)
{
    const FileKind *with_phrase = kind_by_phrase(text);
    if (with_phrase != NULL)
        return with_phrase;
    g_autofree char *head = g_strndup(text, strnlen(text, SEARCHED_BYTES));
    for (int rank = 0; rank < (int)G_N_ELEMENTS(FILE_KINDS); rank++)
        for (const FileKind *kind = FILE_KINDS; kind->form != FORM_ASSUMED; kind++)
            if (kind->sign != NULL && kind->sign_rank == rank && text_matches(kind->sign, head))
                return kind;
    return NULL;
}

const FileKind *file_kind_recognise(const char *name, const char *text)
{
    const FileKind *kind = kind_by_name_and_text(name, text);
    if (kind != NULL || is_scenario(text))
        return kind;
    kind = kind_by_name(name);
    if (kind != NULL)
        return kind;
    kind = kind_by_text(text);
    if (kind == NULL || kind->may_be_json || strstr(text, MANIFEST_IN_JSON) != NULL)
        return kind;
    /* A scenario that is broken must get the scenario reader's message. */
    return is_json(text) || g_str_has_suffix(name, ".json") ? NULL : kind;
}

const FileKind *file_kind_refine(const Import *import, const InputFile *file)
{
    /* A file inside a ConfigMap comes as properties unless its name is that of YAML. */
    const FileKind *mounted =
        file->form == FORM_JAVA_PROPERTIES ? kind_by_name_and_text(file->own_name, file->text) : NULL;
    if (mounted != NULL)
        return mounted;
    for (const FileKind *kind = FILE_KINDS; kind->form != FORM_ASSUMED; kind++)
        if (kind->variant_of == file->form && kind->claims(import, file))
            return kind;
    return file_kind_of_form(file->form);
}

bool file_kind_refuse(const char *name, const char *text, GError **error)
{
    if (is_scenario(text))
        return refuse(error, "%s: this is a scenario already; give it to run", name);
    if (text[strspn(text, " \t\n")] == '\0')
        return refuse_as(error, FAILURE_NO_CONSUMER, "%s: it is empty", name);
    g_autoptr(GString) list = g_string_new("");
    const char *last = NULL;
    for (const FileKind *kind = FILE_KINDS; kind->form != FORM_ASSUMED; kind++) {
        if (kind->description == NULL)
            continue;
        if (last != NULL)
            g_string_append_printf(list, "%s, ", last);
        last = kind->description;
    }
    return refuse_as(error, FAILURE_NO_CONSUMER,
                     "%s: this is none of the forms that can be imported: %sor %s", name, list->str, last);
}
