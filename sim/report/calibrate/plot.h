/* The picture of what was measured against what the fitted scenario gives. */
#pragma once

#include "report/page/page.h"
#include "study/calibrate/calibration.h"

bool calibration_plot_write(OutDir *out, Page *page, const Measured *measured, const Calibration *calibration,
                            const char *subtitle, GError **error);
