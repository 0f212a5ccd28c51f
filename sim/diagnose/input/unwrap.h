/* Recovers a process's own message from a record, through as many wrappers as it has: an export's columns,
 * a collector's JSON or prefix, and the process's own JSON layout. */
#pragma once

#include "diagnose/input/record_reader.h"
#include "diagnose/input/stamps.h"

/* Its texts last until the next call. */
typedef struct LogMessage {
    /* NULL for a part that the next record completes. It may have several lines, and the caller may change
     * it. The other fields of a JSON layout follow a single line, after a tab. */
    char *text;
    const char
        *source; /* the pod or host that wrote it, in the characters of a name; empty if none is named */
    const char *container; /* of that pod; empty if none is named */
    bool is_pod;
    LogStamp stamp;
} LogMessage;

typedef struct Unwrapper Unwrapper;

/* It keeps `columns`, which are those of one file. */
Unwrapper *unwrapper_new(const ExportColumns *columns);
void unwrapper_free(Unwrapper *unwrapper);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Unwrapper, unwrapper_free)

/* Without `wants_text` only the source and the stamp are of use, and that is quicker. */
LogMessage unwrap_record(Unwrapper *unwrapper, const LogRecord *record, bool wants_text);
