/* What a line from a client's or a broker's log means, whether it is pasted whole or in part. */
#pragma once

#include "kafka/family.h"

typedef struct PastedLine {
    KnownLine known;            /* for an error's name, only its `error` and its `meaning` are set */
    const ClientFamily *family; /* NULL unless the words are one family's alone */
    bool is_brokers;
} PastedLine;

/* Returns false if the text is not known. */
bool pasted_line_read(const char *text, PastedLine *line);
