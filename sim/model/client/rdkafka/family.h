/* librdkafka as a client family: the parts of its descriptor, each of which has a file here. */
#pragma once

#include "kafka/family.h"

/* Confluent's bindings, in the order of the descriptor's spellings. */
enum { BINDING_NONE, BINDING_PYTHON, BINDING_GO, BINDING_DOTNET, BINDING_COUNT };

/* Its slots of ClientSettings.own. */
enum { OWN_MESSAGE_MAX_BYTES };

extern const ClientFamily RDKAFKA_FAMILY;
extern const AssignorTable RDKAFKA_ASSIGNORS;
extern const SettingTable RDKAFKA_SETTINGS;
extern const BehaviourSpan RDKAFKA_BEHAVIOURS[];
extern const ClientLog RDKAFKA_LOG;
extern const struct EntryRules RDKAFKA_ENTRY_RULES;
extern const struct Driver RDKAFKA_DRIVER;
