#include "import/platforms/connectors.h"

#include "engine/text.h"
#include "import/platforms/common.h"
#include "import/syntaxes/json.h"

#include <string.h>

enum { LIMIT_CONNECTORS = 100 };

/* A placeholder without a name, which nothing can fill. */
#define UNKNOWN_VALUE "${}"

typedef struct ConnectorList {
    Import *import;
    GPtrArray *names; /* by number; NULL for a connector without one */
    GError **error;
} ConnectorList;

/* A file that is named as JSON is taken even if it is not, so that its refusal can name the cause. */
bool connectors_recognise_json(const char *name, const char *text)
{
    return strstr(text, "\"" CONNECTOR_CLASS "\"") != NULL &&
           (text_matches("(?i)\\.json$", name) ||
            (platform_name_allows(name, "config|conf") && json_begins(text)));
}

bool connectors_load_json(Import *import, const InputFile *file, Sources *sources, GError **error)
{
    g_autoptr(GPtrArray) properties = properties_new();
    if (!json_read_properties(import, file, properties, error))
        return false;
    sources_add_document(sources->plain, properties);
    return true;
}

/* Connect fills in ${PROVIDER:PATH:KEY} from a config provider, of which only the environment's can be
 * followed. In the other forms, what follows a colon would pass for a default. */
static const char *with_providers_read(Import *import, const char *value)
{
    if (value == NULL || strstr(value, "${") == NULL)
        return value;
    if (text_matches("\\$\\{(?!env:)[a-z][\\w-]*+:(?!-)", value))
        return UNKNOWN_VALUE;
    g_auto(GStrv) parts = g_strsplit(value, "${env:", -1);
    g_autofree char *joined = g_strjoinv("${", parts);
    return import_keep(import, joined);
}

static bool rename_key(const ConnectorList *list, Property *property, guint number, const char *key)
{
    g_autoptr(GPtrArray) renamed = properties_new();
    g_autofree char *full = g_strdup_printf("connector.%u.%s", number, key);
    const Origin written = property->origin;
    Origin origin = origin_without_key(&written);
    origin.key = full;
    list->import->key_count--;
    if (!properties_add(list->import, renamed, property->value, origin, list->error))
        return false;
    *property = *(Property *)renamed->pdata[0];
    property->value = with_providers_read(list->import, property->value);
    property->origin = written;
    return true;
}

/* The REST interface has the name beside `config`, and a file of properties has it among the others. */
static Property *find_name(const GPtrArray *properties, const char *prefix)
{
    const size_t outer = strlen(prefix) - (g_str_has_suffix(prefix, "config.") ? strlen("config.") : 0);
    g_autofree char *beside = g_strdup_printf("%.*sname", (int)outer, prefix);
    g_autofree char *among = g_strconcat(prefix, "name", NULL);
    Property *found = NULL;
    for (guint i = 0; i < properties->len; i++) {
        Property *property = properties->pdata[i];
        if (strcmp(property->key, beside) == 0 || (found == NULL && strcmp(property->key, among) == 0))
            found = property;
    }
    return found;
}

/* Two connectors of one name are one, and the later overrides the earlier. */
static guint number_of(const ConnectorList *list, const char *name)
{
    for (guint i = 0; name != NULL && i < list->names->len; i++)
        if (g_strcmp0(list->names->pdata[i], name) == 0)
            return i + 1;
    g_ptr_array_add(list->names, (void *)name);
    return list->names->len;
}

static bool gather_connector(const ConnectorList *list, const GPtrArray *properties, const char *prefix)
{
    Property *name = find_name(properties, prefix);
    const guint number = number_of(list, name != NULL ? name->value : NULL);
    for (guint i = 0; i < properties->len; i++) {
        Property *property = properties->pdata[i];
        if ((property == name || g_str_has_prefix(property->key, prefix)) &&
            !rename_key(list, property, number, property == name ? "name" : property->key + strlen(prefix)))
            return false;
    }
    return true;
}

/* An application that embeds a connector, as Debezium's engine does, is no worker of Connect. */
static bool is_class_key(const char *key)
{
    return g_str_has_suffix(key, CONNECTOR_CLASS) &&
           text_matches("^(?!spring\\.|quarkus\\.|camel\\.|connector\\.\\d)(.*\\.)?connector\\.class$", key);
}

static bool gather_documents(const ConnectorList *list, const GPtrArray *documents, int *count)
{
    for (guint i = 0; i < documents->len; i++) {
        const GPtrArray *properties = documents->pdata[i];
        for (guint j = 0; j < properties->len; j++) {
            const Property *class = properties->pdata[j];
            if (!is_class_key(class->key))
                continue;
            if (++*count > LIMIT_CONNECTORS)
                return refuse_in(list->error, &class->origin,
                                 "there are more connectors than the limit of %d", LIMIT_CONNECTORS);
            g_autofree char *prefix = g_strndup(class->key, strlen(class->key) - strlen(CONNECTOR_CLASS));
            if (!gather_connector(list, properties, prefix))
                return false;
        }
    }
    return true;
}

bool connectors_gather(Import *import, Sources *sources, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    const ConnectorList list = {import, names, error};
    int count = 0;
    return gather_documents(&list, sources->plain, &count) &&
           gather_documents(&list, sources->spring, &count);
}
