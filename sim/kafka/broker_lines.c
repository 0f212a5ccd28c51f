/* What coordinators log at INFO: the one in Scala up to 3.9, and the one in Java from 4.0.
 *
 * Before 2.1 a rebalance has no reason, and before 1.0 an expired session has no line. A member that is late
 * for a join phase has one from 2.6 or so, and a client's own reason is repeated from 3.2. No release logs
 * who holds which partition under the classic protocol, or the session timeout of a member that expires. */
#include "kafka/known_lines.h"

#define PREPARING "Preparing to rebalance group {group} in state {word} with old generation {generation} {*}"
#define OF_GROUP "[GroupId {group}] "
#define MEANS_NEW "harmless: a consumer has started, or has come back after losing its place"
#define MEANS_EXPIRED "no heartbeat came for a whole session: the process died, froze or was cut off"
#define MEANS_LEFT "the member closed, or gave up its place after a poll timeout"
#define MEANS_REJOINED "a member joins again: for a cooperative second round, or for changed topics"
#define MEANS_REPLACED "a process has taken the place of its static id, as after a restart"
#define MEANS_LATE "the member did not answer a rebalance in time, most often because it was processing"
#define MEANS_BEGUN "a rebalance begins"
#define MEANS_LOADED "this broker has become the group's coordinator, or has restarted"
#define MEANS_UNLOADED "this broker is no longer the group's coordinator"

static const KnownLine COORDINATOR_LINES[] = {
    {CLUE_CONFIG, "KafkaConfig values:", .meaning = "harmless: a broker lists its settings as it starts"},

    {CLUE_PREPARING, PREPARING "Adding new member {member}", MEANS_NEW, CLUE_MEMBER_NEW,
     .trigger = LOGGED_JOIN},
    {CLUE_PREPARING, PREPARING "emoving member {member} on LeaveGroup", MEANS_LEFT, CLUE_MEMBER_LEFT,
     .trigger = LOGGED_LEAVE},
    {CLUE_PREPARING, PREPARING "explicit `LeaveGroup` request for ({members})", MEANS_LEFT, CLUE_MEMBER_LEFT,
     .trigger = LOGGED_LEAVE},
    {CLUE_PREPARING, PREPARING "removing member {member} on heartbeat expiration", MEANS_EXPIRED,
     CLUE_MEMBER_EXPIRED, .trigger = LOGGED_EXPIRY},
    {CLUE_PREPARING, PREPARING "Removing {*}Set({members}) on pending sync request expiration", MEANS_LATE,
     CLUE_MEMBER_LATE, .trigger = LOGGED_LATE_SYNC},
    {CLUE_PREPARING, PREPARING "Removing [{members}] on pending sync request expiration", MEANS_LATE,
     CLUE_MEMBER_LATE, .trigger = LOGGED_LATE_SYNC},
    {CLUE_PREPARING, PREPARING "Updating metadata for member {member}", MEANS_REJOINED,
     .trigger = LOGGED_REJOIN},
    {CLUE_PREPARING, PREPARING "eader {member} re-joining group", MEANS_REJOINED, .trigger = LOGGED_REJOIN},
    {CLUE_PREPARING, PREPARING "static member {member} with instance id", MEANS_REPLACED,
     .trigger = LOGGED_REPLACEMENT},
    {CLUE_PREPARING, PREPARING "when storing group assignment",
     .meaning = "the coordinator could not write the assignment, as when a replica is down",
     .trigger = LOGGED_FAILED_WRITE},
    {CLUE_PREPARING, PREPARING "is over capacity", .meaning = "the group is larger than group.max.size",
     .trigger = LOGGED_FULL_GROUP},
    {CLUE_PREPARING, PREPARING, .meaning = MEANS_BEGUN},
    {CLUE_PREPARING, "Preparing to re{*} group {group} with old generation {generation}",
     .meaning = MEANS_BEGUN},
    {CLUE_STABILIZED, "Stabilized group {group} generation {generation}",
     .meaning = "harmless: the join phase is over"},
    {CLUE_EMPTIED, "Group {group} with generation {generation} is now empty", .meaning = "no member is left"},
    {CLUE_EMPTIED, "Group {group} generation {generation} is dead and removed",
     .meaning = "no member is left"},
    {CLUE_SYNCED, "Assignment received from leader {*}for group {group} for generation {generation}",
     .meaning = "harmless: the rebalance is over"},

    {CLUE_MEMBER_REPLACED,
     "unknown member id joins group {group} in {*}Replacing previously mapped member {member}",
     .meaning = MEANS_REPLACED},
    {CLUE_MEMBER_REPLACED,
     "with unknown member id rejoins, assigning new member id {*} old member id {member}",
     .meaning = MEANS_REPLACED},
    {CLUE_MEMBER_REPLACED, "with unknown member id rejoins, assigning new member id {*} old member {member}",
     .meaning = MEANS_REPLACED},
    {CLUE_MEMBER_NEW, "unknown member id joins group {group} in {*}Created a new member id {member}",
     .meaning = MEANS_NEW},
    {CLUE_MEMBER_KNOWN,
     "Loaded member MemberMetadata(memberId={member}, {*} in group {group} with generation",
     .meaning = MEANS_LOADED},
    {CLUE_MEMBER_FENCED, "Request memberId={member} for static member with {*} is fenced by ",
     .meaning = MEANS_FENCED},
    {CLUE_MEMBER_FENCED, "given member.id {member} is identified as a known static member",
     .meaning = MEANS_FENCED},
    {CLUE_MEMBER_EXPIRED, "Member {member} in group {group} has failed", .meaning = MEANS_EXPIRED},
    {CLUE_MEMBER_LEFT, "Member MemberMetadata(memberId={member}, {*} has left group {group} through explicit",
     .meaning = MEANS_LEFT},
    {CLUE_MEMBER_LEFT, "member.id {member}] in group {group} has left, removing", .meaning = MEANS_LEFT},
    {CLUE_MEMBER_LEFT, "Member {member} in group {group} has left, removing", .meaning = MEANS_LEFT},
    {CLUE_NONE, "Pending member {*} has left group",
     .meaning = "harmless: a member closed before it had joined"},
    {CLUE_MEMBER_LEFT, "[Group {group}] {*}ember {member} {*}has left group through explicit",
     .meaning = MEANS_LEFT},
    {CLUE_MEMBER_LATE, "Group {group} removed dynamic members who haven't joined: {*}Set({members})",
     MEANS_LATE, .trigger = LOGGED_LATE_JOIN},
    {CLUE_MEMBER_LATE, "Group {group} removed dynamic members who haven't joined: [{members}]", MEANS_LATE,
     .trigger = LOGGED_LATE_JOIN},

    {CLUE_MEMBER_REPLACED, OF_GROUP "Static member {*} to replace the existing member {member}",
     MEANS_REPLACED, .is_kip848 = true},
    {CLUE_MEMBER_FENCED, OF_GROUP "Static member {member} with {*} cannot join the group because",
     MEANS_FENCED, .error = ERROR_UNRELEASED_INSTANCE_ID, .is_kip848 = true},
    {CLUE_MEMBER_FENCED, OF_GROUP "Static member {member} with {*} is fenced by existing member",
     MEANS_FENCED, .is_kip848 = true},
    {CLUE_MEMBER_NEW, OF_GROUP "{*}ember {member} {*}joins the consumer group", MEANS_NEW, .is_kip848 = true},
    {CLUE_MEMBER_AWAY, OF_GROUP "{*}ember {member} {*}temporarily left the consumer group",
     .meaning = "harmless if it is back within its session: a static member has closed", .is_kip848 = true},
    {CLUE_MEMBER_LEFT, OF_GROUP "{*}ember {member} {*}left the consumer group", MEANS_LEFT,
     .is_kip848 = true},
    {CLUE_MEMBER_LEFT, OF_GROUP "{*}ember {member} {*}has left group through explicit", MEANS_LEFT,
     .is_kip848 = true},
    {CLUE_MEMBER_EXPIRED, OF_GROUP "Member {member} fenced from the group because the member session expired",
     MEANS_EXPIRED, .is_kip848 = true},
    {CLUE_MEMBER_LATE,
     OF_GROUP "Member {member} fenced from the group because it failed to transition{*}"
              " within {interval}ms",
     MEANS_LATE, .trigger = LOGGED_LATE_REVOKE, .is_kip848 = true},
    {CLUE_MEMBER_LATE, OF_GROUP "Member {member} fenced from the group because {*}failed to join", MEANS_LATE,
     .trigger = LOGGED_LATE_JOIN, .is_kip848 = true},
    {CLUE_MEMBER_LATE, OF_GROUP "Member {member} fenced from the group because {*}failed to sync", MEANS_LATE,
     .trigger = LOGGED_LATE_SYNC, .is_kip848 = true},
    {CLUE_MEMBER_KNOWN, OF_GROUP "Member {member} updated its subscribed topics to: {topics}",
     MEANS_SUBSCRIBED, .motive = MOTIVE_ASKED, .is_kip848 = true},
    {CLUE_TOPICS_SEEN, OF_GROUP "Computed new subscription metadata",
     .meaning = "the group's topics, or their partitions, are new to the coordinator", .is_kip848 = true},
    {CLUE_EPOCH_BUMPED, OF_GROUP "Bumped group epoch to {generation}",
     .meaning = "the members or the topics have changed, so partitions will move", .is_kip848 = true},
    {CLUE_TARGET_COMPUTED,
     OF_GROUP "Computed a new target assignment for epoch {generation} with '{protocol}'",
     .meaning = "harmless: the coordinator has worked out who is to hold what", .is_kip848 = true},

    {CLUE_GROUP_UNLOADED, "Unloading group metadata for {group} with generation", .meaning = MEANS_UNLOADED},
    {CLUE_GROUP_UNLOADED, "[GroupId={group}] Unload{*} group metadata for", .meaning = MEANS_UNLOADED},
    {CLUE_GROUP_LOADED, "Loading group metadata for {group} with generation", .meaning = MEANS_LOADED},
    {CLUE_GROUP_LOADED, "Loaded classic group {group} with {count} members", .meaning = MEANS_LOADED},
    {CLUE_GROUP_LOADED, "Loaded consumer group {group} with {count} members", MEANS_LOADED,
     .is_kip848 = true},
    {0},
};

static const KnownLine REMARKS_OF_BROKER[] = {
    {CLUE_MEMBER_REPLACED, "Static member which joins during Stable stage", .meaning = MEANS_REPLACED},
    {CLUE_MEMBER_NEW, "Pending dynamic member with id", .meaning = MEANS_NEW},
    {0},
};

const LogVocabulary BROKER_LINES = {
    .remarks = REMARKS_OF_BROKER,
    .lines = COORDINATOR_LINES,
    .details = (const char *const[]){" with {count} members", "The group has {count} members",
                                     "from leader {member} for group", " of group {group} with unknown",
                                     "groupInstanceId=Some({instance})", "groupInstanceId={instance} ",
                                     "group instance id Some({instance})", " with instance id {instance} ",
                                     "with group instance id {instance};", "sessionTimeoutMs={session}",
                                     "rebalanceTimeoutMs={interval}", "supportedProtocols=List({protocol}",
                                     "with metadata hash {word}", NULL},
    .marks = (const char *const[]){"[GroupCoordinator ", "[GroupMetadataManager ", "kafka.coordinator.group.",
                                   NULL},
    .dumps_settings = true,
};
