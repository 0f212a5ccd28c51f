/* What a run comes to. The judge decides it once, when the run ends, and every command takes it
 * from the result, so that no two commands can disagree. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The gravest comes first. The names of the codes are stable; their order may change. */
typedef enum VerdictCode {
    VERDICT_DOUBLE_OWNERSHIP,
    VERDICT_LOST,
    VERDICT_BLOCKED,
    VERDICT_LIVELOCK,
    VERDICT_FATAL_ERROR,
    VERDICT_SHUT_OUT,
    VERDICT_NOTHING_PROCESSED,
    VERDICT_STUCK,
    VERDICT_UNSETTLED,
    VERDICT_BEHIND,
    VERDICT_STALLED,
    VERDICT_GIVEN_UP,
    VERDICT_SKIPPED,
    VERDICT_OUTAGE,
    VERDICT_FLAPPING,
    VERDICT_RECOVERED,
    VERDICT_UNFINISHED,
    VERDICT_NO_LASTING_HARM,
    VERDICT_SKIPPED_AT_START,
    VERDICT_HEALTHY,
    VERDICT_COUNT,
} VerdictCode;

typedef struct Verdict {
    VerdictCode code; /* the gravest that applies */
    uint32_t all;     /* a bit for each code that applies */
    bool lag_grows;   /* the group is behind, and would fall further behind if the run went on */
} Verdict;

static inline bool verdict_has(const Verdict *verdict, VerdictCode code)
{
    return (verdict->all >> code & 1) != 0;
}

/* Steps through the codes that apply in the order in which they are told, from `verdict->code` to
 * VERDICT_COUNT. */
VerdictCode verdict_next(const Verdict *verdict, VerdictCode code);

/* Whether the run ends with its records being processed and committed as they come. */
static inline bool verdict_keeps_up(const Verdict *verdict)
{
    return !verdict_has(verdict, VERDICT_BLOCKED) && !verdict_has(verdict, VERDICT_LIVELOCK) &&
           !verdict_has(verdict, VERDICT_NOTHING_PROCESSED) && !verdict_has(verdict, VERDICT_BEHIND) &&
           !verdict_has(verdict, VERDICT_STALLED);
}

/* Whether the harm is beyond repair, or is still there when the run ends. */
static inline bool verdict_is_grave(VerdictCode code)
{
    return code <= VERDICT_SKIPPED;
}

/* The name that JSON and CSV use, such as "no_lasting_harm". */
const char *verdict_code_name(VerdictCode code);

/* The words that a headline begins with, such as "NO LASTING HARM". */
const char *verdict_word(VerdictCode code);

/* Finds the code that verdict_code_name gives that name to. */
bool verdict_code_parse(const char *name, VerdictCode *code);
