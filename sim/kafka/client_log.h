/* What a family's applications and logs call each error, and what it means for the group. */
#pragma once

#include "kafka/known_lines.h"
#include "kafka/protocol.h"
#include "kafka/release.h"

/* Something to look for in a log, which reads as `tag` and then `text`. */
typedef struct LogPhrase {
    const char *tag; /* empty if there is none */
    const char *text;
    const char *meaning; /* a clause that says why it happens and whether it matters */
} LogPhrase;

/* A family's own words. */
typedef struct ClientLog {
    const char *(*error_name)(KafkaError error);  /* as the application gets it */
    const char *(*logged_name)(KafkaError error); /* as the client logs one that it recovers from */
    const LogVocabulary *lines;                   /* by which real logs are read; it may be NULL */
    LogPhrase poll_timeout;
    const char *failed_commit_tag;
    /* These two are filled only where an error means something else than in most families. */
    const char *meanings[ERROR_COUNT];
    const char *commit_meanings[ERROR_COUNT];

    /* The story adds these sentences where a family's own ways explain what happened. Each may be NULL. */
    const char *silent_when_busy;  /* why a member that was at work missed its heartbeats */
    const char *awaited_when_busy; /* why a rebalance waited for such a member */
    const char *passed_when_busy;  /* what follows if it did not wait */
    const char *commits_early;     /* how unfinished records come to be committed, and the cure */
    bool has_no_poll;              /* the library calls the application */
    bool hides_first_step;         /* it logs nothing when a join is only given its member id */
} ClientLog;

/* What the application gets from that client. Without a client it is Kafka's exception. */
const char *error_name_for(KafkaError error, Release client);

/* What the family logs for a TRACE_POLL_TIMEOUT, a TRACE_CLIENT_ERROR and a TRACE_COMMIT_FAILED. The meaning
 * is NULL for an error that no client reports in that way. */
LogPhrase log_phrase_of_poll_timeout(const ClientFamily *family);
LogPhrase log_phrase_of_error(const ClientFamily *family, KafkaError error);
LogPhrase log_phrase_of_failed_commit(const ClientFamily *family, KafkaError error);
