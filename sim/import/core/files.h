/* The files of an import, within its limits of number and size. */
#pragma once

#include "import/core/origin.h"
#include "import/core/state.h"
#include "import/core/types.h"

typedef struct InputFile {
    const char *name;     /* as messages show it */
    const char *own_name; /* it differs for a file inside a ConfigMap, and is never shown */
    char *text;           /* valid UTF-8, with LF alone between lines; its reader may cut it up */
    Form form;
} InputFile;

/* Counts a file of `length` bytes towards the limits, and refuses it past one. FORM_ASSUMED stands for a form
 * that is not known. */
bool files_count(Import *import, const char *name, Form form, size_t length, GError **error);

/* Takes `text` over, which text_clean has made. The import owns the result. */
const InputFile *files_add(Import *import, const char *name, const char *own_name, char *text, Form form);

/* Counts and adds a file of settings that stands inside the file `name`, from `first_line` on. */
bool files_add_mounted(Import *import, const char *name, const char *own_name, const char *text,
                       int first_line, GError **error);

static inline const InputFile *files_at(const Import *import, guint index)
{
    return import->files->pdata[index];
}

/* Line 0 stands for the file as a whole. */
static inline Origin origin_at(const InputFile *file, int line)
{
    return (Origin){.form = file->form, .file = file->name, .line = line};
}
