#include "import/settings/sources.h"

#include <string.h>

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
