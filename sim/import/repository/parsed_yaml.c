#include "import/repository/parsed_yaml.h"

#include "engine/failure.h"
#include "engine/text.h"
#include "import/import.h"
#include "import/yaml/read.h"

#include <string.h>

ParsedYaml *parsed_yaml_new(const char *name, const char *text, size_t length, GError **error)
{
    static const ImportOptions no_options = {0};
    if (memchr(text, '\0', length) != NULL) {
        refuse(error, "%s: it has NUL bytes, as UTF-16 has; save it as UTF-8 text", name);
        return NULL;
    }
    g_autoptr(ParsedYaml) parsed = g_new(ParsedYaml, 1);
    *parsed =
        (ParsedYaml){.roots = g_ptr_array_new(), .owner = import_new(&no_options), .nodes = yaml_store_new()};
    const InputFile *file = files_add(parsed->owner, name, name, text_clean(text, length), FORM_MANIFEST);
    return yaml_read(parsed->owner, file, parsed->nodes, parsed->roots, error) ? g_steal_pointer(&parsed)
                                                                               : NULL;
}

void parsed_yaml_free(ParsedYaml *parsed)
{
    g_ptr_array_unref(parsed->roots);
    g_ptr_array_unref(parsed->nodes);
    import_free(parsed->owner);
    g_free(parsed);
}
