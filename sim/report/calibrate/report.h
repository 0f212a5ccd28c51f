/* Tells a calibration: each value with its range, and how well the series is explained. */
#pragma once

#include "report/study_report.h"
#include "study/calibrate/calibration.h"

/* The picture and fit.csv are written only if `out` is not NULL. */
bool calibration_report(StudyReport *report, OutDir *out, const Fitting *fitting,
                        const Calibration *calibration, GError **error);
