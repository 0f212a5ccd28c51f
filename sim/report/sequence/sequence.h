/* The messages and events of a stretch of a run, as the steps of a sequence diagram. Routine traffic is left
 * out: fetches, metadata, and the heartbeats and commits that succeed and change nothing. */
#pragma once

#include "trace/lineup.h"
#include "trace/trace.h"

typedef enum StepKind {
    STEP_REQUEST,
    STEP_REPLY,
    STEP_ERROR,  /* a reply with an error */
    STEP_NOTE,   /* on the consumer's lane, or without one on the coordinator's */
    STEP_TROUBLE /* a note of a fault or of harm */
} StepKind;

typedef struct SequenceStep {
    Micros at;
    StepKind kind;
    int group;    /* or TRACE_NOBODY, for what befalls the cluster */
    int consumer; /* TRACE_NOBODY for the coordinator's and the cluster's notes */
    int subject;  /* the consumer that the coordinator's note is about, or TRACE_NOBODY */
    int times;    /* that it came in a row */
    char *text;
} SequenceStep;

/* From the first to the last of some steps in a row that were left out. */
typedef struct SequenceGap {
    Micros from;
    Micros to;
    guint steps_before;
} SequenceGap;

typedef struct Sequence {
    const Lineup *lineup;
    Micros from;
    Micros to;
    guint most_steps;
    GArray *gaps;   /* of SequenceGap */
    GArray *steps;  /* of SequenceStep */
    Micros full_at; /* when the first gap begins; NEVER if there is none */
    struct SequenceMember *members;
    struct SequenceGroup *groups;
} Sequence;

/* It borrows the lineup, and keeps the first `most_steps` steps from `from` to `to`. Room for three times as
 * many more comes evenly over that time, so that a storm leaves some for what follows it. */
Sequence *sequence_new(const Lineup *lineup, Micros from, Micros to, guint most_steps);
void sequence_free(Sequence *sequence);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sequence, sequence_free)

/* Takes every event of the run from its start, and its messages too. */
void sequence_event(Sequence *sequence, const TraceEvent *event);

static inline const SequenceStep *sequence_step(const Sequence *sequence, guint index)
{
    return &g_array_index(sequence->steps, SequenceStep, index);
}
