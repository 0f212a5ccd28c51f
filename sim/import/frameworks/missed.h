/* Tells of the keys that the scenario misses, and of those that the framework itself never reads. */
#pragma once

#include "import/frameworks/framework.h"

/* Call it last, when every key that is read has been marked and the homes are known. */
void framework_report_missed(const FoundConsumer *consumer);
