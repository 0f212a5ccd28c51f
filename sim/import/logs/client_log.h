/* Reads the "ConsumerConfig values:" blocks of an application's log, its "Kafka version:" line, and its
 * subscriptions. */
#pragma once

#include "import/core/types.h"

/* Reads each log of the import in turn. */
bool client_log_read_files(Import *import, GError **error);
