/* The accounts of records, as the last line of a saved trace holds them. To work them out again would take
 * every commit and every record's processing, which no file of a sane size can hold, so the findings are
 * saved instead: the Accounts, the metrics that need them, and each episode's and each group's share. */
#pragma once

#include "observe/result.h"
#include "observe/saved/field.h"

/* Returns a new object. The result must have accounts. */
cJSON *saved_accounts_json(const RunResult *result);

/* Enters the accounts into the result of an observer that has had all events, and has not finished. */
bool saved_accounts_read(const cJSON *json, const SavedNames *names, RunResult *result, GError **error);
