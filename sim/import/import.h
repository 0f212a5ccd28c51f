/* Merges users' own files into one scenario with one consumer entry.
 *
 * Each kind of file has a reader (file_kinds.h), which states facts: a key, a value, its origin and how far
 * it is trusted. Where files disagree the more trusted fact wins. What no file says is then assumed, and the
 * facts are assembled into a scenario. An import shares nothing with another, so a caller may make one for
 * each service.
 *
 * Only values on an allow-list are ever copied out of a file. No string that this interface gives, errors
 * included, holds any other text of the files, so all of them may be printed.
 *
 * A `key` here is written as for --set: a Kafka setting, "count", "threads", "commit", "client", "gc",
 * "autoscale/max", "events/deploy/grace" or "topics/NAME/partitions". */
#pragma once

#include "import/core/types.h"
#include "scenario/document.h"

/* Whether the file is of a kind that can be imported. A scenario is not. */
bool import_recognises(const char *name, const char *text);

/* Tells what a file holds. It fails if the file is of a known kind and cannot be read or is of something that
 * is not modelled; `survey` then has what was seen up to there. */
bool import_survey(const char *name, const char *text, size_t length, ImportSurvey *survey, GError **error);

/* Add at least one file, and then finish once. The options must last until then. `text` has a NUL after its
 * `length` bytes, and is copied. After a failure the import can only be freed. Files that hold no consumer
 * fail with FAILURE_NO_CONSUMER, and those of a kind of consumer that is not modelled with
 * FAILURE_NOT_MODELLED. */
Import *import_new(const ImportOptions *options);
bool import_add(Import *import, const char *name, const char *text, size_t length, GError **error);
bool import_finish(Import *import, GError **error);
void import_free(Import *import);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Import, import_free)

/* Returns a new document from a finished import. There is one even when the client would refuse the settings:
 * a bad value gets a NOTE_REFUSAL, and gives way to what was meant or to the default; values that clash stay
 * in for scenario_read to refuse. scenario/assumed.h tells which are guesses, also after overrides. */
Document *import_document(const Import *import);

/* Fails with FAILURE_NO_CONSUMER unless the finished import has a consumer. A workload alone makes a
 * scenario, but nothing that could be given a clean bill. */
bool import_require_consumer(const Import *import, GError **error);

/* An array of ImportConsumer: the bindings, channels or the like among which --group chooses. It is empty
 * where the files can hold only one consumer. It may also be asked for after import_finish has failed. */
const GArray *import_consumers(const Import *import);

/* An array of ImportNote, in the order of the files and their lines. */
const GArray *import_notes(const Import *import);

/* Where the key's value came from; NULL for a key that the scenario leaves at its default. */
const Origin *import_origin(const Import *import, const char *key);

/* Where import_fix would add `key`, with the line of the consumer's first key. For NULL it is the consumer's
 * place in its settings, or else its workload's. Its `file` is NULL if there is no such place. */
Origin import_place_to_add(const Import *import, const char *key);

/* Returns a new text that says what to change so that `key` has `value`, which is written as in a scenario;
 * NULL removes the key. It is one line in the syntax of the file that decides the key, or would:
 * "application.yml:7: write `max-poll-records: 50`". Where no file can hold the key, it names the flag or the
 * code to change. */
char *import_fix(const Import *import, const char *key, const char *value);

/* Whether the application's framework decides that key itself, so that its user cannot choose another value.
 */
bool import_is_fixed_by_framework(const Import *import, const char *key);

/* A stable name for JSON, such as "spring-yaml". Properties are named for the client that reads them. */
const char *import_form_name(const Import *import, Form form);
