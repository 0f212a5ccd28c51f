/* Errors by the names that they have in an application's log, and whether each matters. */
#include "kafka/family.h"
#include "kafka/spelling.h"
#include "report/page/prose.h"
#include "report/story/sections.h"

static void append_phrase(GString *out, const ClientFamily *family, LogPhrase phrase, int64_t count)
{
    g_autofree char *lead = g_strdup_printf("%7sx  ", units_count((double)count).text);
    g_autofree char *meaning = phrase.meaning != NULL ? spelling_translate(family, phrase.meaning) : NULL;
    g_autofree char *text = g_strconcat(phrase.tag, phrase.text, meaning != NULL ? ": " : "", meaning, NULL);
    prose_wrap(out, lead, text);
}

/* The graver errors have the higher numbers, and come first. */
static void append_logged(GString *out, const LoggedErrors *logged, const ClientFamily *family)
{
    if (logged->poll_timeouts > 0)
        append_phrase(out, family, log_phrase_of_poll_timeout(family), logged->poll_timeouts);
    for (KafkaError error = ERROR_COUNT - 1; error > ERROR_NONE; error--)
        if (logged->commit_failures[error] > 0)
            append_phrase(out, family, log_phrase_of_failed_commit(family, error),
                          logged->commit_failures[error]);
    for (KafkaError error = ERROR_COUNT - 1; error > ERROR_NONE; error--)
        if (logged->errors[error] > 0 &&
            !(error == ERROR_MEMBER_ID_REQUIRED && family->log->hides_first_step))
            append_phrase(out, family, log_phrase_of_error(family, error), logged->errors[error]);
}

/* Clients whose release is not known get the words of Kafka's own client. */
void story_append_errors(GString *out, const RunResult *result)
{
    g_autoptr(GString) lines = g_string_new("");
    for (const ClientFamily *const *family = CLIENT_FAMILIES; *family != NULL; family++)
        append_logged(lines, run_result_logged_by(result, *family), *family);
    append_logged(lines, run_result_logged_by(result, NULL), family_default());
    if (lines->len > 0)
        g_string_append_printf(out, "\nIn the clients' logs\n%s", lines->str);
}
