/* One thing that `check` has to say about a service. */
#pragma once

#include "study/check/edits.h"

typedef enum Severity { SEVERITY_NOTE, SEVERITY_WARNING, SEVERITY_ERROR, SEVERITY_COUNT } Severity;

enum { NO_DRILL = -1 };

typedef struct Finding {
    const char *id; /* see finding_kinds.h */
    Severity severity;
    char *place;   /* a path into the scenario, as for --set; NULL if the finding is about no single value */
    char *setting; /* the name to show; never NULL */
    char *file;    /* the file or the flag that gave the value; NULL for a default */
    int line;      /* 0 if there is none */
    char *evidence;
    GPtrArray *explained; /* the topics that finding_explain_once has added to the evidence */
    GPtrArray *assumed;   /* the guesses that it rests on, as KEY=VALUE */
    Overrides *edits;     /* the fix, if one held up in simulation */
    /* A line for each edit, in the syntax of the user's files, and then remarks. A finished check leaves at
     * least one line. */
    GPtrArray *fix;
    char *trial;         /* what the fix gave; NULL if nothing was simulated */
    GPtrArray *rejected; /* sentences on fixes that helped but were turned down; empty if one is offered */
    const char *advice;  /* takes the place of its kind's advice; may be NULL */
    bool is_advice;      /* `fix` holds only advice, which was not simulated */
    bool is_one_of_many; /* other findings with its id are about other settings */
    bool is_about_files; /* it is a note of the importer's */
    int drill;           /* the DrillKind of the run whose verdict it tells, or NO_DRILL */
} Finding;

/* The id must outlast the finding. */
Finding *finding_new(const char *id, Severity severity);
void finding_free(Finding *finding);

/* Adds a sentence to the evidence. */
void finding_explain(Finding *finding, const char *sentence);

/* Adds a sentence to the evidence, unless one on that topic has been added. */
void finding_explain_once(Finding *finding, const char *topic, const char *sentence);

/* A finding that rests on a guess is lowered a step. This is its severity if the guesses are right. */
Severity finding_severity_if_certain(const Finding *finding);

/* Makes a sentence of a message of the reader or the importer, for the caller to free. */
char *evidence_of_message(const char *message);

/* "warning" */
const char *severity_name(Severity severity);
