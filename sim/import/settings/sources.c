#include "import/settings/sources.h"

#include "import/yaml/read.h"

#include <string.h>

static GPtrArray *documents_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
}

Sources sources_new(void)
{
    return (Sources){.yaml_nodes = yaml_store_new(),
                     .objects = g_ptr_array_new(),
                     .compose = g_ptr_array_new(),
                     .command = properties_new(),
                     .plain = documents_new(),
                     .spring = documents_new(),
                     .environment = properties_new()};
}

void sources_clear(Sources *sources)
{
    g_ptr_array_unref(sources->yaml_nodes);
    g_ptr_array_unref(sources->objects);
    g_ptr_array_unref(sources->compose);
    g_ptr_array_unref(sources->command);
    g_ptr_array_unref(sources->plain);
    g_ptr_array_unref(sources->spring);
    g_ptr_array_unref(sources->environment);
}

void sources_add_document(GPtrArray *documents, GPtrArray *properties)
{
    if (properties->len > 0)
        g_ptr_array_add(documents, g_ptr_array_ref(properties));
}

const Property *sources_variable(const Sources *sources, const char *name)
{
    for (guint i = sources->environment->len; i > 0; i--) {
        const Property *property = sources->environment->pdata[i - 1];
        if (property_is_variable(property) && strcmp(property->key, name) == 0)
            return property;
    }
    return NULL;
}
