/* All that is kept of the logs: a clue for each line that is known, and who wrote it. No text of a line is
 * kept but the ids, the topics and the modelled settings in it. */
#pragma once

#include "diagnose/input/log_files.h"
#include "diagnose/input/stamps.h"
#include "kafka/family.h"

/* A partition that a line names. A number of -1 stands for the topic alone. */
typedef struct NamedPartition {
    const char *topic;
    int number;
} NamedPartition;

typedef struct LoggedSetting {
    const char *name;
    const char *value;
    int64_t line;
} LoggedSetting;

enum { NOT_LOGGED = -1 };

/* Every text in a clue is interned, so two are equal only if their pointers are. One that the line lacks is
 * NULL, a number that it lacks is NOT_LOGGED, and a length is NEVER. */
typedef struct Clue {
    ClueKind kind; /* CLUE_NONE for any other line, which shows only that its process was running */
    Motive motive;
    const KnownLine *known;
    const ClientFamily *family;
    bool is_family_sure;
    bool is_frameworks;
    bool is_marked;
    int stream;
    int64_t line;
    Micros at;
    guint order;  /* in which it was read */
    guint digest; /* of the whole message, by which copies are found */
    const char *group;
    const char *client;
    const char *instance;
    const char *member_id;
    const char *protocol; /* of a CLUE_SETTING, its name */
    const char *word;
    int generation;
    int count; /* of members; of a CLUE_CONFIG, of its settings */
    Micros session;
    Micros interval;  /* of a CLUE_GC_PAUSE, the JVM's uptime as it ended */
    Micros elapsed;   /* of a CLUE_GC_PAUSE, its length; it ended at `at` */
    guint first_item; /* in the evidence's partitions; of a CLUE_CONFIG, in its settings */
    guint partition_count;

    /* The history of its group fills these in. */
    int life;
    int round;
} Clue;

/* The lines of one writer in one file that go by one clock. */
typedef struct LogStream {
    const LogFile *file;
    const char *source; /* as a wrapper names it, or empty */
    bool is_pod;        /* that name is surely a pod's */
    bool is_piece;      /* it was cut from a file that has the logs of several processes, end to end */
    bool is_brokers;
    bool is_newest_first;
    LogClock clock;
    Micros shift;    /* that has been added to its times */
    bool is_aligned; /* by lines that another log has too */
    int pod;
} LogStream;

/* A line of any kind, which shows that its process was running. */
typedef struct LogMoment {
    Micros at;
    int64_t line;
    int stream;
} LogMoment;

/* A process, with those that followed it under the same name. */
typedef struct LogPod {
    const char *name;
    const ClientFamily *family; /* NULL if it logs nothing of a client's */
    bool is_mixed;              /* the lines of several consumers cannot be told apart in it */
    bool has_only_echoes;       /* its client logs no joins, and its framework does */
    bool is_group_guessed;      /* its lines name none, and coincide with nothing of a coordinator's */
    bool is_untimed;            /* its lines have no stamps, and were placed by their generations */
    bool is_brokers;
    FrameworkKind framework;
    GArray *moments;  /* of LogMoment, in order: its known lines, and a sample of the others */
    GPtrArray *clues; /* those that belong to no group: versions, pauses, retries and its death */
} LogPod;

typedef struct LogEvidence {
    GPtrArray *files; /* of LogFile */
    GStringChunk *texts;
    GArray *clues;      /* of Clue */
    GArray *partitions; /* of NamedPartition */
    GArray *settings;   /* of LoggedSetting */
    GArray *streams;    /* of LogStream */
    GArray *pods;       /* of LogPod */
    GPtrArray *warnings;
    LogClock clock; /* the best that any stream has, to which the others are set */
    int64_t lines;
    bool is_narrowed; /* only the lines near the stretch that was asked for have been kept */
} LogEvidence;

/* It takes the files over. */
LogEvidence *log_evidence_new(GPtrArray *files);
void log_evidence_free(LogEvidence *evidence);

static inline Clue *evidence_clue(const LogEvidence *evidence, guint index)
{
    return &g_array_index(evidence->clues, Clue, index);
}

static inline LogStream *evidence_stream(const LogEvidence *evidence, int number)
{
    return &g_array_index(evidence->streams, LogStream, number);
}

static inline LogPod *evidence_pod(const LogEvidence *evidence, int number)
{
    return &g_array_index(evidence->pods, LogPod, number);
}

static inline int evidence_pod_of(const LogEvidence *evidence, const Clue *clue)
{
    return evidence_stream(evidence, clue->stream)->pod;
}

static inline const NamedPartition *clue_partition(const LogEvidence *evidence, const Clue *clue, guint index)
{
    return &g_array_index(evidence->partitions, NamedPartition, clue->first_item + index);
}

static inline const LoggedSetting *clue_setting(const LogEvidence *evidence, const Clue *clue, int index)
{
    return &g_array_index(evidence->settings, LoggedSetting, clue->first_item + (guint)index);
}

/* Takes out the clues whose stream has been set to this. */
enum { NO_STREAM = -1 };
void evidence_drop_clues(LogEvidence *evidence);

/* Puts the clues of each stream together, in the order in which their process wrote them. */
void evidence_sort_by_stream(LogEvidence *evidence);
void evidence_sort_by_time(LogEvidence *evidence);

/* The place of the first clue that is not before `time`, in an array of Clue pointers in order of time. */
guint clues_find_time(const GPtrArray *clues, Micros time);

/* For GINT_TO_POINTER, which would make NULL of 0. A table that lacks the key gives -1. */
static inline int table_number(GHashTable *table, const void *key)
{
    return GPOINTER_TO_INT(g_hash_table_lookup(table, key)) - 1;
}

static inline void table_set_number(GHashTable *table, const void *key, int number)
{
    g_hash_table_insert(table, (void *)key, GINT_TO_POINTER(number + 1));
}
