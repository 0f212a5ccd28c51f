/* What aiokafka and kafka-python share, since the first grew out of the second: the names of their options,
 * assignors and errors. */
#pragma once

#include "model/client/generic/library.h"

extern const char *const PYTHON_RESETS[];
extern const Synonym PYTHON_RESET_WORDS[];
extern const UnmodelledSetting PYTHON_UNMODELLED[];

const char *python_error_name(KafkaError error);
const char *python_logged_name(KafkaError error);

// clang-format off
/* The rows of the settings that have the same meaning and default in both. */
#define PYTHON_SETTINGS                                                                                      \
    {"group_id", "group.id", FILLS(TEXT, group_id), .least = 1, .defaults = {{0, "group"}},                  \
     .help = HELP_GROUP},                                                                                    \
    {"heartbeat_interval_ms", "heartbeat.interval.ms", FILLS(MILLIS, heartbeat_interval), .least = 1,        \
     .defaults = {{0, "3000"}}, .help = HELP_HEARTBEAT},                                                     \
    {"max_poll_interval_ms", "max.poll.interval.ms", FILLS(MILLIS, max_poll_interval), .least = 1,           \
     .defaults = {{0, "300000"}}, .help = "The longest time between polls, after which the member leaves."}, \
    {"enable_auto_commit", "enable.auto.commit", FILLS(BOOLEAN, auto_commit), .defaults = {{0, "true"}},     \
     .help = "Whether it commits what it has handed over, at intervals and before each join."},              \
    {"auto_commit_interval_ms", "auto.commit.interval.ms", FILLS(MILLIS, auto_commit_interval), .least = 1,  \
     .defaults = {{0, "5000"}}, .help = "The time between those commits."},                                  \
    {"auto_offset_reset", "auto.offset.reset", FILLS(CHOICE, offset_reset), .choices = PYTHON_RESETS,        \
     .synonyms = PYTHON_RESET_WORDS, .defaults = {{0, "latest"}}, .help = HELP_RESET},                       \
    {"retry_backoff_ms", "retry.backoff.ms", FILLS(MILLIS, retry_backoff), .defaults = {{0, "100"}},         \
     .help = "The wait before a retry."},                                                                    \
    {"metadata_max_age_ms", "metadata.max.age.ms", FILLS(MILLIS, metadata_max_age), .least = 1,              \
     .defaults = {{0, "300000"}},                                                                            \
     .help = "The time between the refreshes at which the leader finds new partitions."},                    \
    {"fetch_max_wait_ms", "fetch.max.wait.ms", FILLS(MILLIS, fetch_max_wait), .defaults = {{0, "500"}},      \
     .help = HELP_FETCH_WAIT},                                                                               \
    {"fetch_min_bytes", "fetch.min.bytes", FILLS(INTEGER, fetch_min_bytes), .defaults = {{0, "1"}},          \
     .help = HELP_FETCH_MIN},                                                                                \
    {"fetch_max_bytes", "fetch.max.bytes", FILLS(INTEGER, fetch_max_bytes), .least = 1,                      \
     .defaults = {{0, "52428800"}}, .help = HELP_FETCH_MAX},                                                 \
    {"max_partition_fetch_bytes", "max.partition.fetch.bytes", FILLS(INTEGER, partition_fetch_bytes),        \
     .least = 1, .defaults = {{0, "1048576"}}, .help = HELP_PARTITION_FETCH}

/* The spans of what both do alike in all their releases. */
#define PYTHON_BEHAVIOURS                                                                                    \
    {CLIENT_FLAG(has_heartbeat_thread), ALL_RELEASES},                                                       \
    {CLIENT_FLAG(patterns_match_prefix), ALL_RELEASES},                                                      \
    {CLIENT_FLAG(refreshes_before_pattern_join), ALL_RELEASES},                                              \
    {CLIENT_FLAG(assignor.hears_in_roster_order), ALL_RELEASES},                                             \
    {CLIENT_FLAG(assignor.compares_claims), ALL_RELEASES},                                                   \
    {CLIENT_FLAG(assignor.sorts_partitions), ALL_RELEASES},                                                  \
    {CLIENT_FLAG(assignor.moves_unclaimed_first), ALL_RELEASES},                                             \
    {CLIENT_FLAG(assignor.peels_lists_from_back), ALL_RELEASES}
// clang-format on
