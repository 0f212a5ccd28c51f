#include "import/core/state.h"

const char *import_keep(Import *import, const char *text)
{
    return text != NULL ? g_string_chunk_insert(import->strings, text) : NULL;
}

const char *import_format(Import *import, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return import_keep(import, text);
}
