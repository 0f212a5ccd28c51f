/* The keys of a topic and of its traffic. */
#include "scenario/fields/fields.h"

#include "scenario/scenario_limits.h"

const char *const RATE_FILE_KEYS[] = {"csv", "column", "unit", "times", "decimal", NULL};
const char *const RATE_FILE_TIMES[] = {"month-first", "day-first", "milliseconds", "seconds",
                                       "minutes",     "hours",     "days",         NULL};
const char *const RATE_FILE_DECIMALS[] = {"point", "comma", NULL};

static const char *const ARRIVALS[] = {"poisson", "even", NULL};
static const char *const ALWAYS[] = {"always", NULL};

static const Field POINT_RATE = {.takes = TAKES_NUMBER, .most = LIMIT_RECORDS};
static const Field POINT = {.takes = TAKES_POINT, .items = &POINT_RATE};

const Field TOPIC_FIELDS[] = {
    {"partitions", "How many it has at the start.", TAKES_WHOLE, 1, LIMIT_PARTITIONS, .required = true},
    {"rate", "Records a second over all partitions: a number, or a curve.", TAKES_NUMBER, 0, LIMIT_RECORDS,
     "0", .fields = CURVE_FIELDS},
    {"arrivals", "Random, or evenly spaced and to the partitions in turn.", .fallback = "poisson",
     .words = ARRIVALS},
    {"backlog",
     "Records there at time 0, with offset 0 committed for every group: a total, or a list by partition.",
     TAKES_WHOLE, 0, LIMIT_RECORDS, .fallback = "0",
     .items = &(const Field){.takes = TAKES_WHOLE, .most = LIMIT_RECORDS}},
    {"record_bytes", "Decides how many records fit a fetch.", TAKES_WHOLE, 1, INT32_MAX, .fallback = "100"},
    {"replicas", "Copies of each partition; no more than there are brokers are made.", TAKES_WHOLE, 1,
     LIMIT_BROKERS, .fallback = "3"},
    {"poison", "Records that take long or fail, whoever reads them.",
     .items = &(const Field){.fields = POISON_FIELDS}},
    {"weights", "How the partitions share the records: a weight for each, or a rule. By default evenly.",
     .fields = WEIGHTS_FIELDS, .items = &(const Field){.takes = TAKES_NUMBER, .most = LIMIT_RECORDS}},
    {0},
};

const Field POISON_FIELDS[] = {
    {"partition", "Its partition, from 0.", TAKES_WHOLE, 0, LIMIT_PARTITIONS, .fallback = "0"},
    {"offset", "Its offset.", TAKES_WHOLE, 0, LIMIT_RECORDS, .required = true},
    {"takes", "Its processing time, on every attempt. By default it takes as long as any other.",
     .takes = TAKES_DURATION},
    {"fails", "How many of each group's attempts at it fail, or \"always\".", TAKES_WHOLE, 0, INT32_MAX, "0",
     .words = ALWAYS},
    {0},
};

const Field WEIGHTS_FIELDS[] = {
    {"zipf", "Partition n weighs 1 / (n + 1) to this power.", TAKES_NUMBER, 0, LIMIT_ZIPF, .one_of = true},
    {"hot", "Partition 0 gets this share, and the others split the rest.", TAKES_NUMBER, 0, 1,
     .one_of = true},
    {0},
};

const Field CURVE_FIELDS[] = {
    {"base", "A constant rate, to put bursts on.", TAKES_NUMBER, 0, LIMIT_RECORDS, .one_of = true},
    {"steps", "Each [time, rate] holds until the next.", .items = &POINT, .one_of = true},
    {"points", "Straight lines join each [time, rate] to the next.", .items = &POINT, .one_of = true},
    {"daily", "A cosine between a low and a high rate.", .fields = DAILY_FIELDS, .one_of = true},
    {"csv", "A file of measured rates, relative to this one.", TAKES_TEXT, .one_of = true},
    {"column", "The series of the CSV. With * or ?, all that match are added up.", .takes = TAKES_TEXT},
    {"unit",
     "What the CSV's values are, as in per minute, per row, counter or MB/s. By default its header says.",
     .takes = TAKES_TEXT},
    {"times", "The order of the CSV's dates, or what its bare numbers count.", .words = RATE_FILE_TIMES},
    {"decimal", "The CSV's decimal mark.", .words = RATE_FILE_DECIMALS},
    {"source", "The CSV that the points came from, for warnings.", .takes = TAKES_TEXT},
    {"read_as", "How the values of that CSV were understood, for the note on it.", .takes = TAKES_TEXT},
    {"start_time", "The clock time of the shape's time 0. That of a CSV is its first row's.",
     .takes = TAKES_TEXT},
    {"from", "The run starts this far into the shape.", TAKES_DURATION, .fallback = "0"},
    {"repeat", "The shape starts again after this long.", .takes = TAKES_DURATION},
    {"bursts", "Stretches of another rate, on top of the shape.", .most = LIMIT_BURSTS,
     .items = &(const Field){.fields = BURST_FIELDS}},
    {"scale", "Multiplies everything, bursts included.", TAKES_NUMBER, 0, LIMIT_RECORDS, .fallback = "1"},
    {0},
};

const Field DAILY_FIELDS[] = {
    {"low", "The lowest rate.", TAKES_NUMBER, 0, LIMIT_RECORDS, .required = true},
    {"high", "The highest rate.", TAKES_NUMBER, 0, LIMIT_RECORDS, .required = true},
    {"peak_at", "When it is highest. By default after half a period.", .takes = TAKES_DURATION},
    {"period", "The length of the cycle.", TAKES_DURATION, .fallback = "1d"},
    {0},
};

const Field BURST_FIELDS[] = {
    {"at", "When it begins, as a time of the run.", TAKES_DURATION, .required = true},
    {"for", "How long it lasts.", TAKES_DURATION, .required = true},
    {"every", "It begins again after this long.", .takes = TAKES_DURATION},
    {"factor", "Multiplies the rate; 0 is a producer's outage.", TAKES_NUMBER, 0, LIMIT_RECORDS,
     .one_of = true},
    {"add", "Records a second on top of the rate.", TAKES_NUMBER, 0, LIMIT_RECORDS, .one_of = true},
    {0},
};
