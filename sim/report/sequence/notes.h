/* The words of a sequence diagram's notes, for the events that need no memory of earlier ones. */
#pragma once

#include "report/sequence/sequence.h"

/* Returns a new text, or NULL if the event gets no note. `kind` is set to STEP_NOTE or STEP_TROUBLE. */
char *sequence_note(const Lineup *lineup, const TraceEvent *event, StepKind *kind);

/* Returns a new text such as "orders-0, orders-1 and 4 more", or "nothing". The list may be NULL. */
char *sequence_partitions(const Lineup *lineup, const PartitionList *partitions);
