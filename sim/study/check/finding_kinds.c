#include "study/check/finding_kinds.h"

#include "engine/failure.h"

#include <string.h>

const FindingKind FINDING_KINDS[] = {
    {"client-refuses", .advice = "change the setting until the client accepts it"},
    {"broker-refuses", .advice = "change the setting, or the brokers' own"},
    {"heartbeat-too-slow", .advice = "send at least three heartbeats in a session"},
    {"short-session", .advice = "lengthen the session, if your pauses can be that long",
     .masking = MASKING_OF_COST},
    {"long-session", .advice = "shorten the session", .masking = MASKING_OF_COST},
    {"ownership-bug", .advice = "upgrade the client on every member"},
    {"client-bug", .advice = "upgrade the client"},
    {"no-heartbeat-thread", .advice = "upgrade the client, and brokers that are as old"},
    {"eager-not-cooperative", .advice = "list the cooperative assignor alone", .masking = MASKING_OF_COST},
    {"no-common-assignor", .advice = "stop the whole group, and start it with one list of assignors"},
    {"shared-group", .advice = "give each service a group of its own"},
    {"idle-consumers", .advice = "run no more consumers than there are partitions"},
    {"uneven-assignment", .advice = "use an assignor that balances over all topics",
     .masking = MASKING_OF_COST},
    {"auto-commit-with-workers", .advice = "commit only what the workers have finished"},
    {"offset-stored-early", .advice = "store each offset after its record is done"},
    {"latest-skips-records", .advice = "read partitions without an offset from their start",
     .masking = MASKING_OF_COST},
    {"no-offset", .advice = "commit offsets for every partition before the group starts"},
    {"static-id-changes",
     .advice = "run the pods as dynamic members, or under the classic protocol as a StatefulSet"},
    {"static-id-shared",
     .advice = "give every consumer an id of its own, and never run two pods with one id"},
    {"static-with-cooperative",
     .advice = "use group.protocol=consumer, or alert on partitions without an owner"},
    {"restart-outlasts-session", .advice = "make pods start sooner"},
    {"deploy-kills-consumers", .advice = "close the consumer on SIGTERM, within the grace period"},
    {"pause-outlasts-session", .advice = "shorten the pauses"},
    {"record-outlasts-poll", .advice = "bound the time for a record in your code, or hand it to a worker"},
    {"batch-outlasts-poll", .advice = "make records quicker, or hand them to workers"},
    {"batch-near-limit", .advice = "make records quicker, or hand them to workers"},
    {"slow-dependency-expels",
     .advice = "put a time limit on calls to the dependency, or hand records to workers"},
    {"callback-outlasts-poll", .advice = "move the slow work out of the rebalance callback"},
    {"flush-outlasts-poll", .advice = "make the connector write less at once, with a time limit"},
    {"backoff-outlasts-poll", .advice = "shorten the back-offs, or wait with the partitions paused"},
    {"backoff-holds-up-join", .advice = "shorten the back-offs, or wait with the partitions paused"},
    {"record-blocks-partition", .advice = "limit the attempts, and send the record to a dead-letter topic"},
    {"failure-stops-consumer", .advice = "retry for longer, or restart the consumer when it fails"},
    {"records-given-up",
     .advice = "retry for longer than an outage lasts, or keep them in a dead-letter topic",
     .masking = MASKING_OF_VERDICT},
    {"poison-given-up", .advice = "none needed if a dead-letter topic keeps such records",
     .masking = MASKING_OF_VERDICT},
    {"dependency-over-capacity", .advice = "make the calls fewer or quicker"},
    {"commits-pile-up", .advice = "commit less often, as automatic commits do"},
    {"commits-too-rare", .advice = "use an ack mode that commits by the clock or after each batch"},
    {"uneven-load", .advice = "give each topic a group of its own"},
    {"new-partitions-unread", .advice = "restart a consumer after adding partitions",
     .masking = MASKING_OF_COST},
    {"static-restart-refused", .advice = "run as dynamic members, or under the classic protocol"},
    {"lasting-harm", .advice = "see the cause with `rebalsim run`"},
    {"slow-member-stalls-group", .advice = "hand slow records to workers, so that poll is called meanwhile"},
    {"fenced-after-outage", .advice = "run as dynamic members, or restart the process on this error"},
    {"fenced-after-failover", .advice = "run as dynamic members, or restart the process on this error"},
    {"over-capacity",
     .advice = "make records quicker, hand them to workers, or spread their keys more evenly"},
    {"little-headroom",
     .advice = "make records quicker, hand them to workers, or spread their keys more evenly"},
    {"autoscaler-flaps", .advice = "raise the least number of pods, or the lag threshold"},
    {"autoscaler-lags", .advice = "raise the least number of pods, or lower the lag threshold",
     .masking = MASKING_OF_VERDICT},
    {"catching-up",
     .advice =
         "none needed if that is soon enough; a longer duration shows it, and more pods drain it sooner",
     .masking = MASKING_OF_VERDICT},
    {"outage", .advice = "make pods start sooner, or keep others running meanwhile",
     .masking = MASKING_OF_VERDICT},
    {"fatal-error", .advice = "see the cause with `rebalsim run`"},
    {"no-recovery", .advice = "see the cause with `rebalsim run`"},
    {"slo-missed", .advice = "no single change that was tried meets it; search further with `rebalsim plan`"},
    {"not-simulated", .advice = "allow more work with --effort 10, or check a shorter scenario; `rebalsim "
                                "run` judges it as written"},
    /* These come only from the check of a folder. */
    {"unpaired-manifest", .advice = "list the service's files in .rebalsim.yml, or give its pods there"},
    {"not-checked", .advice = "mend the file, or list it under exclude in .rebalsim.yml"},
    {"stale-entry", .advice = "correct the entry, or remove it"},
    /* The rest are the importer's notes on the user's files. */
    {"abandoned-topic", .advice = "none needed, unless the group should still read that topic"},
    {"ack-mode-conflict", .advice = "choose another ack mode"},
    {"anonymous-group", .advice = "give the consumer a group, unless every pod is to read every record"},
    {"assumed-pause", .advice = "set the wait with --set events/deploy/steps/N/pause=TIME"},
    {"bad-value", .advice = "write a valid value, or remove the line"},
    {"broker-key", .advice = "remove the line, and set it on the brokers if you need it"},
    {"convention", .advice = "make sure that your application does what was taken here"},
    {"cut-block", .advice = "give the whole block of the log"},
    {"cut-number", .advice = "write the number in digits alone"},
    {"default-instance-id", .advice = "give the variable to the container, or with --env NAME=VALUE"},
    {"files-disagree", .advice = "make the files agree, or give only the one that is in force"},
    {"ignored-key", .advice = "remove the line, unless your own code reads it"},
    {"inactive-profile", .advice = "add --profile NAME to check that part too"},
    {"lag-metric", .advice = "if it is another figure, take the autoscaler out with --set autoscale=null"},
    {"manual-ack", .advice = "if other threads acknowledge later, add --set framework=null --set workers=N, "
                             "and unset the ack mode"},
    {"needs-newer-boot", .advice = "write the setting where the note says, or upgrade"},
    {"no-break-space", .advice = "type a plain space in its place"},
    {"no-committed-offset", .advice = "if the backlog is wrong, give it with --set backlog=N"},
    {"no-interval", .advice = "add --interval DURATION"},
    {"no-members", .advice = "give the number of pods with --set count=N"},
    {"no-readiness-probe", .advice = "add a readiness probe, or minReadySeconds", .masking = MASKING_OF_COST},
    {"no-settings", .advice = "give the files that hold the consumer's settings, or state them with --set"},
    {"not-modelled", .advice = "none needed; the results below leave it out"},
    {"one-instance-id", .advice = "make sure that each consumer has an id of its own"},
    {"other-client-key", .advice = "remove the line"},
    {"other-kind-of-group", .advice = "judge that part of the application by other means"},
    {"overridden-key", .advice = "remove the line that has no effect"},
    {"passed-over", .advice = "none needed, unless that is the consumer you meant"},
    {"pods-from-hosts", .advice = "if that is wrong, say so with --set count=N --set threads=N"},
    {"random-name", .advice = "use a name that outlives the process"},
    {"rebalancing", .advice = "describe the group again once it is stable"},
    {"several-containers", .advice = "name the consumer's container, as the note says"},
    {"several-groups", .advice = "choose one with --group NAME"},
    {"several-workloads", .advice = "choose one with --workload NAME"},
    {"short-class-name", .advice = "write the assignor's full name"},
    {"short-pauses-dropped", .advice = "none needed"},
    {"thread-stalls", .advice = "give the JVM more heap, so that threads do not wait for memory"},
    {"too-many-notes", .advice = "mend the others, and check again"},
    {"trailing-comment", .advice = "give the comment a line of its own"},
    {"unapplied-kustomize",
     .advice = "check the output of `kustomize build` instead, if this bears on the consumer"},
    {"unknown-lag", .advice = "describe the group again once every partition has a leader"},
    {"unknown-profile", .advice = "name a profile that the files have"},
    {"unknown-release", .advice = "name the nearest release with --set client=RELEASE"},
    {"unmounted-file", .advice = "mount the file in the container, or remove it"},
    {"unowned-topic", .advice = "describe the group again once it is stable"},
    {"unread-broker", .advice = "if your real brokers have them, give them with --set"},
    {"unread-import", .advice = "give that file to check as well"},
    {"unread-topics", .advice = "give the number with --set partitions=N"},
    {"unresolved-placeholder", .advice = "give the value with --env NAME=VALUE"},
    {"withheld", .advice = "give a stand-in with --set, if it matters"},
    {0},
};

const FindingKind *finding_kind(const char *id)
{
    for (const FindingKind *kind = FINDING_KINDS; kind->id != NULL; kind++)
        if (strcmp(kind->id, id) == 0)
            return kind;
    return NULL;
}

bool finding_kind_require(const char *id, GError **error)
{
    if (finding_kind(id) != NULL)
        return true;
    Nearest nearest = {.typed = id};
    for (const FindingKind *kind = FINDING_KINDS; kind->id != NULL; kind++)
        nearest_offer(&nearest, kind->id);
    return refuse_unknown(error, "id", &nearest);
}
