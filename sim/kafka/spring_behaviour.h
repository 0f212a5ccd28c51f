/* What differs between releases of Spring for Apache Kafka, as named behaviours that its loop asks for. */
#pragma once

#include "kafka/framework_release.h"

typedef struct SpringBehaviour {
    bool checks_acks_after_each_record; /* under COUNT and TIME; otherwise only before a poll */
    bool commits_count_when_idle;       /* an empty poll commits under COUNT */
    bool count_time_ignores_time;
    bool commits_after_batch_listener; /* at once, where a failure counts as the listener's */
    bool handler_survives_failed_commit;
    bool recounts_on_new_exception; /* a record's attempts, when the exception's type changes */
    bool retries_kept_commits_on_revoke;
    bool has_immediate_stop;
    bool polls_briefly_while_paused;
    bool stops_for_unreleased_id;

    /* These are about a back-off. */
    bool sleeps_in_steps; /* and looks after each whether it is to stop */
    bool skips_sleep_of_zero;
    bool seeks_failed_batch; /* again and again, and never gives it up */
    bool polls_after_batch_backoff;
    bool polls_during_batch_backoff;
} SpringBehaviour;

SpringBehaviour spring_behaviour(const FrameworkSpec *framework);
