/* Statistics over the runs of one point, in bounded memory. */
#pragma once

#include "study/outcome.h"
#include "study/outcome_counts.h"

enum { MOST_TARGETS = 16, PERCENTILE_RUNS = 10000 };

/* What it takes to pass. */
typedef struct Criteria {
    int target_count;
    Bound targets[MOST_TARGETS];
    double share; /* of a point's runs */
} Criteria;

/* What the runs show of one metric. A figure is NaN where there are too few values for it. */
typedef struct Estimate {
    int64_t count; /* of runs that have a value */
    double mean;
    double low; /* Student's 95% interval of the mean */
    double high;
    double least;
    double p5; /* over the first PERCENTILE_RUNS values */
    double p50;
    double p95;
    double greatest;
} Estimate;

/* What the runs of one point came to. All but the last three members count runs. */
typedef struct Summary {
    int64_t runs;
    int64_t passed;
    int64_t with_rebalance;
    int64_t with_expulsion;
    int64_t with_fatal_error; /* that no target allows for */
    int64_t by_status[STATUS_COUNT];
    int64_t by_verdict[VERDICT_COUNT]; /* a run that has no verdict is in none of them */
    int64_t missed[MOST_TARGETS];      /* by target */
    OutcomeCounts outcomes;
    double fullest_batch; /* of any run; NaN if that is unknown */
    bool passes;
    Estimate metrics[METRIC_COUNT];
} Summary;

typedef struct Sample Sample;

Sample *sample_new(void);
void sample_free(Sample *sample);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sample, sample_free)

/* What is not a finite number is left out. */
void sample_add(Sample *sample, double value);

/* Returns the estimate, and empties the sample. */
Estimate sample_take(Sample *sample);

typedef struct Tally {
    const Criteria *criteria;
    Summary summary;
    Sample *samples[METRIC_COUNT];
} Tally;

/* The tally borrows the criteria. */
Tally *tally_new(const Criteria *criteria);
void tally_free(Tally *tally);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tally, tally_free)
void tally_add(Tally *tally, const Outcome *outcome);

/* Returns the summary, and empties the tally. */
Summary tally_take(Tally *tally);

/* Returns how many of so many runs must pass, which is at least one. */
int64_t criteria_passes_needed(const Criteria *criteria, int64_t runs);

/* Returns the lower end of Clopper and Pearson's 95% interval for a share. */
double share_at_least(int64_t successes, int64_t runs);

/* Returns "passes", "fails" or "refused". */
const char *summary_verdict(const Summary *summary);

/* Returns the gravest verdict of any run, or VERDICT_COUNT if no run has one. */
VerdictCode summary_gravest(const Summary *summary);

/* The runs that were played and did not keep up. */
static inline int64_t summary_runs_behind(const Summary *summary)
{
    return summary->runs - summary->by_status[STATUS_OK] - summary->by_status[STATUS_REFUSED];
}

static inline bool summary_is_refused(const Summary *summary)
{
    return summary->by_status[STATUS_REFUSED] > 0;
}
