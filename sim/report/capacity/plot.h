/* The picture of a capacity review: pods against traffic. */
#pragma once

#include "report/page/page.h"
#include "study/capacity/review.h"

/* Draws it in `out`, and adds it to the page. The review must have points of growth. */
bool capacity_plot_write(OutDir *out, Page *page, const CapacityReview *review, GError **error);
