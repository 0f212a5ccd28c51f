#include "observe/records/late_sample.h"

#include <math.h>

/* An estimate of the worst latency, or of the slope of a tail, may be too low by this factor. */
#define TAIL_MARGIN 1.5

/* With late records in fewer blocks than this, the blocks say little of the error. */
enum { TELLING_BLOCKS = 8 };

/* A queue's waits fall off exponentially, at the pace that they do between the sample's p90 and p99. */
static double share_in_tail(const Histogram *latency, Micros deadline)
{
    const double p99_us = (double)histogram_quantile(latency, 0.99);
    const double tenfold_us = TAIL_MARGIN * (p99_us - (double)histogram_quantile(latency, 0.9));
    if ((double)deadline <= p99_us)
        return 0.01;
    return tenfold_us > 0 ? 0.01 * pow(0.1, ((double)deadline - p99_us) / tenfold_us) : 0;
}

LateEstimate late_sample_estimate(const LateSample *sample, const Histogram *latency, Micros worst,
                                  Micros deadline)
{
    double records = 0;
    double late = 0;
    int blocks = 0;
    int late_blocks = 0;
    for (int i = 0; i < LATE_BLOCKS; i++) {
        records += sample->records[i];
        late += sample->late[i];
        blocks += sample->records[i] > 0;
        late_blocks += sample->late[i] > 0;
    }
    RUN_ASSERT(records > 0);
    LateEstimate estimate = {.share = late / records};
    double squares = 0;
    for (int i = 0; i < LATE_BLOCKS; i++)
        squares += pow(sample->late[i] - estimate.share * sample->records[i], 2);
    squares = blocks > 1 ? squares * blocks / (blocks - 1) : pow(fmin(late, records - late), 2);
    estimate.variance = squares / records;
    estimate.error = sqrt(squares) / records;
    if (late_blocks < MIN(blocks, TELLING_BLOCKS) && TAIL_MARGIN * (double)worst > (double)deadline)
        estimate.unseen = share_in_tail(latency, deadline);
    return estimate;
}
