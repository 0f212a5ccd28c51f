#include "import/spring/load.h"

#include "engine/text.h"
#include "import/core/origin.h"
#include "import/properties/syntax.h"
#include "import/settings/property.h"
#include "import/yaml/read.h"
#include "import/yaml/tree.h"

#include <string.h>

bool spring_claims_properties(const Import *import, const InputFile *file)
{
    (void)import;
    return text_matches("(?mi)^[ \t]*+(%[\\w,-]++|spring|quarkus|mp\\.messaging|micronaut)\\.", file->text) ||
           (text_matches("(^|/)application(-[^/]+)?\\.properties$", file->own_name) &&
            !text_matches("(?m)^[ \t]*+(group\\.id|bootstrap\\.servers)\\b", file->text));
}

bool spring_load_properties(Import *import, const InputFile *file, Sources *sources, GError **error)
{
    return properties_read_java(import, file, true, sources->spring, error);
}

bool spring_load_inline_json(Import *import, Sources *sources, GError **error)
{
    const Property *holder = NULL;
    for (guint i = 0; i < sources->environment->len; i++)
        if (strcmp(((const Property *)sources->environment->pdata[i])->canonical,
                   "spring.application.json") == 0)
            holder = sources->environment->pdata[i];
    if (holder == NULL || holder->value == NULL)
        return true;
    const InputFile file = {holder->origin.file, "", (char *)holder->value, FORM_INLINE_JSON};
    g_autoptr(GPtrArray) store = yaml_store_new();
    g_autoptr(GPtrArray) roots = g_ptr_array_new();
    const guint first = sources->environment->len;
    if (!yaml_read(import, &file, store, roots, error) ||
        (roots->len > 0 && !yaml_flatten(import, roots->pdata[0], sources->environment, error))) {
        g_prefix_error(error, "SPRING_APPLICATION_JSON in ");
        return false;
    }
    for (guint i = first; i < sources->environment->len; i++)
        ((Property *)sources->environment->pdata[i])->origin.line = holder->origin.line;
    return true;
}
