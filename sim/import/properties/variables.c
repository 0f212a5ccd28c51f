#include "import/properties/variables.h"

#include "engine/failure.h"
#include "engine/text.h"
#include "import/core/origin.h"
#include "import/core/state.h"
#include "import/properties/syntax.h"
#include "import/settings/property.h"

#include <string.h>

bool variables_claim_file(const Import *import, const InputFile *file)
{
    (void)import;
    return g_str_has_suffix(file->own_name, ".env") ||
           (text_matches("(?m)^[ \t]*+(export )?[A-Z][A-Z\\d_]*+=", file->text) &&
            !text_matches("(?m)^[ \t]*+[a-z]++\\.", file->text));
}

bool variables_load_file(Import *import, const InputFile *file, Sources *sources, GError **error)
{
    return properties_read_lines(import, file, sources->environment, error);
}

bool variables_load_flags(Import *import, Sources *sources, GError **error)
{
    for (char **flag = import->options->environment; flag != NULL && *flag != NULL; flag++) {
        g_autofree char *name = g_utf8_make_valid(*flag, -1);
        char *equals = strchr(name, '=');
        if (equals == NULL || equals == name)
            return refuse(error, "--env: write NAME=VALUE; rebalsim never reads its own environment");
        *equals = '\0';
        if (!properties_add(import, sources->environment, import_keep(import, equals + 1),
                            (Origin){FORM_ENVIRONMENT, "--env", 0, name, NULL}, error))
            return false;
    }
    return true;
}
