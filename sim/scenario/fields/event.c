/* The keys of each kind of event. */
#include "scenario/fields/pod.h"
#include "scenario/scenario_limits.h"

const char *const SHUTDOWNS[] = {"graceful", "kill", NULL};
static const char *const STRATEGIES[] = {"rolling", "statefulset", "recreate", NULL};
static const char *const POD_MANAGEMENTS[] = {"ordered", "parallel", NULL};

static const char *const COORDINATOR[] = {"coordinator", NULL};

/* clang-format off */
#define AT_DO_ID                                                                                             \
    {"at", "When it happens.", TAKES_DURATION, .required = true},                                            \
    {"do", "What happens.", TAKES_TEXT, .required = true},                                                   \
    {"id", "A name for it in --set, as in events/ID/for.", .takes = TAKES_TEXT}
#define WHO_IS(help, is_required)                                                                            \
    {"who", help, TAKES_TEXT, .items = &(const Field){.takes = TAKES_TEXT}, .required = (is_required)}
#define WHO WHO_IS("A consumer entry, a process, a thread, a share such as \"25% of app\", or a list of those.", true)
#define WHO_OR_DEPENDENCY                                                                                    \
    WHO_IS("A consumer entry, a process, a thread, a share, a dependency, or a list of those.", true)
#define ENTRY WHO_IS("A consumer entry, or a list of them.", true)
#define REPEATS                                                                                              \
    {"every", "It repeats after this long.", .takes = TAKES_DURATION},                                       \
    {"times", "How often in all. By default it repeats until the run ends.", TAKES_WHOLE, 1, .most = LIMIT_EVENTS}
#define STATEFULSET                                                                                          \
    {"statefulset", "The pods belong to a StatefulSet. They do anyway if a deploy says so.", .takes = TAKES_FLAG}
/* A node is tainted as unreachable after node-monitor-grace-period, which is 50 s from Kubernetes 1.32, and a
 * pod tolerates that for 300 s. */
#define LOSS                                                                                                 \
    {"replaced_after", "Until the pods are evicted and new ones created. In a StatefulSet it is never.",     \
     TAKES_DURATION_OR_NEVER, .fallback = "350s"},                                                           \
    {"down", "Until the machines are back.", TAKES_DURATION_OR_NEVER, .fallback = "never"},                  \
    {"startup", "From a pod's creation until it subscribes.", TAKES_DISTRIBUTION, .fallback = "0"},          \
    STATEFULSET, REPEATS
#define FOR {"for", "How long it lasts.", TAKES_DISTRIBUTION, .required = true}
#define SET {"set", "Consumer fields that are merged over the entry's.", .takes = TAKES_CONSUMER_CHANGE}
#define BROKER(is_required)                                                                                  \
    {"broker", "A number from 0, or the coordinator.", TAKES_WHOLE, 0, LIMIT_BROKERS, .words = COORDINATOR,  \
     .required = (is_required)},                                                                             \
    {"group", "Whose coordinator is meant. By default the first group's.", .takes = TAKES_TEXT}
/* clang-format on */

enum { MOST_STEPS = 100 };

static const Field STEP[] = {
    {"new", "setWeight: how many of the pods are new when the step is reached.", TAKES_SHARE,
     .required = true},
    {"keep_old", "All old pods run on beside the new ones, as in a blue-green deploy.", TAKES_FLAG,
     .fallback = "false"},
    {"pause", "How long the deploy waits once the step is reached.", TAKES_DURATION, .fallback = "0"},
    {0},
};

static const Field DEPLOY[] = {
    AT_DO_ID,
    ENTRY,
    {"strategy", "As a Deployment rolls; one by one from the highest number; or all stop and then all start.",
     .fallback = "rolling", .words = STRATEGIES},
    {"surge", "maxSurge: the pods that may exist over the size.", TAKES_SHARE, .fallback = "25%"},
    {"unavailable", "maxUnavailable: the pods that may be missing from it.", TAKES_SHARE, .fallback = "25%"},
    {"steps", "The points at which a rolling deploy halts, as the canary of an Argo Rollout does.",
     .most = MOST_STEPS, .items = &(const Field){.fields = STEP}},
    {"rollback", "After its last step the deploy goes back to the version before.", TAKES_FLAG,
     .fallback = "false"},
    {"pod_management",
     "podManagementPolicy of a statefulset: it grows and shrinks one pod at a time, or by all at once.",
     .fallback = "ordered", .words = POD_MANAGEMENTS},
    POD_FIELDS,
    READINESS_FIELDS,
    SET,
    {"every", "The deploy repeats after this long.", .takes = TAKES_DURATION},
    {"times", "Deploys in all. By default they repeat until the run ends.", TAKES_WHOLE, 1,
     .most = LIMIT_EVENTS},
    {0},
};

static const Field ON_CONSUMER[] = {AT_DO_ID, WHO, {0}};
static const Field LASTING[] = {AT_DO_ID, WHO, FOR, {0}};
static const Field FAIL[] = {AT_DO_ID, WHO_OR_DEPENDENCY, FOR, {0}};
static const Field START[] = {AT_DO_ID, WHO, SET, {0}};
static const Field BROKER_DOWN[] = {AT_DO_ID, BROKER(true), {0}};
static const Field BROKER_UP[] = {AT_DO_ID, BROKER(false), {0}};
static const Field BARE[] = {AT_DO_ID, {0}};

static const Field SLOW[] = {
    AT_DO_ID,
    WHO_OR_DEPENDENCY,
    {"factor", "Work takes this many times as long.", TAKES_NUMBER, 1e-3, 1e6, .required = true},
    FOR,
    {0},
};

static const Field NETWORK_SLOW[] = {
    AT_DO_ID, WHO, {"latency", "One way, meanwhile.", TAKES_DURATION, .required = true}, FOR, {0},
};

static const Field ADD_PARTITIONS[] = {
    AT_DO_ID,
    {"topic", "Its name.", TAKES_TEXT, .required = true},
    {"partitions", "How many it has from then on.", TAKES_WHOLE, 1, LIMIT_PARTITIONS, .required = true},
    {0},
};

static const Field CREATE_TOPIC[] = {
    AT_DO_ID,
    {"topic", "One of the scenario's topics, which does not exist until then.", TAKES_TEXT, .required = true},
    {0},
};

static const Field SCALE[] = {
    AT_DO_ID,
    ENTRY,
    {"count", "The new number of pods.", TAKES_WHOLE, 0, LIMIT_CONSUMERS, .required = true},
    POD_FIELDS,
    READINESS_FIELDS,
    {0},
};

static const Field NODE_LOSS[] = {AT_DO_ID, WHO, LOSS, {0}};

static const Field ZONE_LOSS[] = {
    AT_DO_ID,
    WHO_IS("The entries that are spread over the zones. By default all.", false),
    {"zones", "How many zones the pods and the brokers are dealt to.", TAKES_WHOLE, 1, 100, .fallback = "3"},
    {"zone", "The one that is lost, from 0. Zone 0 is the fullest.", TAKES_WHOLE, 0, 99, .fallback = "0"},
    LOSS,
    {0},
};

static const Field SPOT_NOTICE[] = {
    AT_DO_ID,
    WHO,
    {"notice", "From the notice until the node is gone.", TAKES_DURATION, .fallback = "2m"},
    POD_FIELDS,
    STATEFULSET,
    REPEATS,
    {0},
};

static const Field BROKER_ROLL[] = {
    AT_DO_ID,
    {"restart", "How long each broker is down.", TAKES_DURATION, .fallback = "30s"},
    {"gap", "From a broker's return until the next is stopped.", TAKES_DURATION, .fallback = "30s"},
    REPEATS,
    {0},
};

const FieldSet EVENT_FORMS[EVENT_KIND_COUNT] = {
    [EVENT_PAUSE] = {"The whole process freezes, heartbeats too.", LASTING},
    [EVENT_STALL] = {"The next record takes that much longer; other threads go on.", LASTING},
    [EVENT_SLOW] = {"Records and batch costs take longer, or a dependency's calls do.", SLOW},
    [EVENT_CRASH] = {"The process is killed: no commit, no LeaveGroup.", ON_CONSUMER},
    [EVENT_STOP] = {"It finishes its batch, commits as usual, and closes.", ON_CONSUMER},
    [EVENT_START] = {"A new process starts.", START},
    [EVENT_NETWORK_CUT] = {"Nothing passes between the process and the cluster.", LASTING},
    [EVENT_NETWORK_SLOW] = {"The process has another latency for a while.", NETWORK_SLOW},
    [EVENT_ADD_PARTITIONS] = {"The topic grows.", ADD_PARTITIONS},
    [EVENT_BROKER_CRASH] = {"The broker is killed.", BROKER_DOWN},
    [EVENT_BROKER_STOP] = {"The broker hands over, and shuts down.", BROKER_DOWN},
    [EVENT_BROKER_START] = {"The broker serves again; by default, all that are down.", BROKER_UP},
    [EVENT_ELECT_LEADERS] = {"Partitions and groups go back to their first replicas.", BARE},
    [EVENT_DEPLOY] = {"The entry's pods are replaced.", DEPLOY},
    [EVENT_SCALE] = {"The number of the entry's pods changes.", SCALE},
    [EVENT_FAIL] = {"Every attempt at a record that ends in that time fails.", FAIL},
    [EVENT_CREATE_TOPIC] = {"The topic is created, and its traffic begins.", CREATE_TOPIC},
    [EVENT_NODE_LOSS] = {"The pods' node dies without a word, and they are replaced much later.", NODE_LOSS},
    [EVENT_SPOT_NOTICE] = {"The pods' node is drained, and is gone when its notice is over.", SPOT_NOTICE},
    [EVENT_ZONE_LOSS] = {"A zone dies, with its share of the pods and of the brokers.", ZONE_LOSS},
    [EVENT_BROKER_ROLL] = {"The brokers are shut down and started again, one at a time.", BROKER_ROLL},
};
