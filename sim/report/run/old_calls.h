/* The calls that still take a scenario, until their callers have dropped it. */
#pragma once

#include "report/story/story.h"

#define OLD_THIRD(a, b, c, ...) c
#define OLD_FOURTH(a, b, c, d, ...) d
#define OLD_FIFTH(a, b, c, d, e, ...) e
#define OLD_SIXTH(a, b, c, d, e, f, ...) f
#define OLD_SEVENTH(a, b, c, d, e, f, g, ...) g
#define old_headline(s, r) ((void)(s), (story_headline)(r))
#define old_tell(s, r, c) ((void)(s), (story_tell)(r, c))
#define old_report(p, o, s, r, c, e) ((void)(s), (run_report)(p, o, r, c, e))
#define story_headline(...) OLD_THIRD(__VA_ARGS__, old_headline, story_headline, 0)(__VA_ARGS__)
#define story_tell(...) OLD_FOURTH(__VA_ARGS__, old_tell, story_tell, 0)(__VA_ARGS__)
#define run_report(...) OLD_SEVENTH(__VA_ARGS__, old_report, run_report, 0)(__VA_ARGS__)
#define checks_evaluate(s, r, slos) checks_of_run(r, (s)->expect, (s)->expect_count, slos)
