/* librdkafka as a client family: the parts of its descriptor, each of which has a file here. */
#pragma once

#include "kafka/family.h"
#include "kafka/pitfalls.h"

/* Confluent's bindings, in the order of the descriptor's spellings. */
enum { BINDING_NONE, BINDING_PYTHON, BINDING_GO, BINDING_DOTNET, BINDING_COUNT };

/* Its slots of ClientSettings.own. */
enum { OWN_MESSAGE_MAX_BYTES, OWN_FETCH_QUEUE_BACKOFF, OWN_FETCH_ERROR_BACKOFF };

/* What differs between its releases and bindings, and only this folder asks for. */
typedef struct RdkafkaBehaviour {
    bool paces_second_join_step;      /* it waits a second after MEMBER_ID_REQUIRED too */
    bool renews_session_in_rebalance; /* REBALANCE_IN_PROGRESS counts as a good reply (its issue 3450) */
    bool auto_commits_in_rebalance;
    bool subscription_carries_generation;
    bool ignores_outdated_errors; /* a commit that fails in a rebalance does not cost it its generation */
    bool revokes_before_leaving;  /* it does so after a poll timeout, under the consumer protocol */
    bool always_has_callback; /* the binding registers one for rebalances, even if the application has none */
    bool has_callback_on_request; /* the binding registers one only if the application gives a handler */
} RdkafkaBehaviour;

RdkafkaBehaviour rdkafka_behaviour(Release release);

extern const ClientFamily RDKAFKA_FAMILY;
extern const AssignorTable RDKAFKA_ASSIGNORS;
extern const SettingTable RDKAFKA_SETTINGS;
extern const BehaviourSpan RDKAFKA_BEHAVIOURS[];
extern const BehaviourSpan RDKAFKA_OWN_BEHAVIOURS[];
extern const ClientLog RDKAFKA_LOG;
extern const ClientPitfalls RDKAFKA_PITFALLS;
extern const struct EntryRules RDKAFKA_ENTRY_RULES;
extern const struct Driver RDKAFKA_DRIVER;
