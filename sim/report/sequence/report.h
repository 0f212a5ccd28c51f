/* Saves a run's sequence diagram, and shows it in the report. */
#pragma once

#include "report/page/page.h"
#include "report/sequence/sequence.h"

/* This holds a few rebalances of a thousand members. */
enum { MOST_SEQUENCE_STEPS = 40000 };

/* Unless the user has narrowed the run to a window, it is drawn only if all of it is short. */
bool sequence_report(Page *page, OutDir *out, const Sequence *sequence, bool is_narrowed, GError **error);
