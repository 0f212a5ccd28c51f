/* The columns that sum up the runs of one point or case, in the tables of every study. */
#pragma once

#include "study/tally.h"

/* These append the names of the columns, and one summary's cells. `refusal` may be NULL. */
void csv_summary_header(GString *row);
void csv_summary(GString *row, const Summary *summary, const char *refusal);
