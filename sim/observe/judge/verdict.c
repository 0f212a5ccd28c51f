#include "observe/judge/verdict.h"

#include <string.h>

static const struct {
    const char *name;
    const char *word;
} VERDICT_NAMES[VERDICT_COUNT] = {
    [VERDICT_DOUBLE_OWNERSHIP] = {"double_ownership", "DOUBLE OWNERSHIP"},
    [VERDICT_LOST] = {"lost", "LOST"},
    [VERDICT_BLOCKED] = {"blocked", "BLOCKED"},
    [VERDICT_LIVELOCK] = {"livelock", "LIVELOCK"},
    [VERDICT_FATAL_ERROR] = {"fatal_error", "FATAL ERROR"},
    [VERDICT_SHUT_OUT] = {"shut_out", "SHUT OUT"},
    [VERDICT_NOTHING_PROCESSED] = {"nothing_processed", "NOTHING PROCESSED"},
    [VERDICT_STUCK] = {"stuck", "STUCK"},
    [VERDICT_UNSETTLED] = {"unsettled", "UNSETTLED"},
    [VERDICT_BEHIND] = {"behind", "BEHIND"},
    [VERDICT_STALLED] = {"stalled", "STALLED"},
    [VERDICT_GIVEN_UP] = {"given_up", "GIVEN UP"},
    [VERDICT_SKIPPED] = {"skipped", "SKIPPED"},
    [VERDICT_OUTAGE] = {"outage", "OUTAGE"},
    [VERDICT_FLAPPING] = {"flapping", "FLAPPING"},
    [VERDICT_RECOVERED] = {"recovered", "RECOVERED"},
    [VERDICT_UNFINISHED] = {"unfinished", "UNFINISHED"},
    [VERDICT_NO_LASTING_HARM] = {"no_lasting_harm", "NO LASTING HARM"},
    [VERDICT_SKIPPED_AT_START] = {"skipped_at_start", "SKIPPED AT START"},
    [VERDICT_HEALTHY] = {"healthy", "HEALTHY"},
};

const char *verdict_code_name(VerdictCode code)
{
    return VERDICT_NAMES[code].name;
}

const char *verdict_word(VerdictCode code)
{
    return VERDICT_NAMES[code].word;
}

bool verdict_code_parse(const char *name, VerdictCode *code)
{
    for (*code = 0; *code < VERDICT_COUNT; ++*code)
        if (strcmp(name, VERDICT_NAMES[*code].name) == 0)
            return true;
    return false;
}

VerdictCode verdict_next(const Verdict *verdict, VerdictCode code)
{
    VerdictCode next = code == verdict->code ? 0 : code + 1;
    while (next < VERDICT_COUNT && (next == verdict->code || !verdict_has(verdict, next)))
        next++;
    return next;
}
