/* Reads the files once, and keeps a clue for each known line.
 *
 * The application's own lines are passed over unread, but for a sample whose stamps show when its process was
 * running. The sample is every line at first, and later one in every few kilobytes, so a process that wrote
 * nothing for a while shows as a gap however much it wrote before. */
#pragma once

#include "diagnose/clues/evidence.h"
#include "engine/dates.h"

/* Lines this near to the stretch are kept in any case. */
#define STRETCH_MARGIN (15 * MINUTE)

/* What the user has asked for. Other lines are kept only while there is room to spare: they show which pods
 * are not of that group, and what led up to the stretch. */
typedef struct LogFocus {
    const char *group; /* or NULL */
    ParsedDate from;   /* an end that is not given is NEVER */
    ParsedDate to;
} LogFocus;

/* A clue's time is as its line has it. */
bool evidence_gather(LogEvidence *evidence, LogFocus focus, GError **error);
