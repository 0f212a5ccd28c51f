/* What becomes of a review's answer as traffic grows. Each of these fills in its part of the review, unless
 * the runner is stopped. They are called in this order. */
#pragma once

#include "study/capacity/review.h"

/* The review must have confirmed its size. */
void growth_find_headroom(CapacityReview *review);

void growth_find_ceiling(CapacityReview *review);
void growth_find_points(CapacityReview *review);
