/* The Java client as a client family: the parts of its descriptor, each of which has a file here. */
#pragma once

#include "kafka/family.h"

extern const ClientFamily JAVA_FAMILY;
extern const AssignorTable JAVA_ASSIGNORS;
extern const SettingTable JAVA_SETTINGS;
extern const BehaviourSpan JAVA_BEHAVIOURS[];
extern const ClientLog JAVA_LOG;
extern const struct EntryRules JAVA_ENTRY_RULES;
extern const struct Driver JAVA_DRIVER;
