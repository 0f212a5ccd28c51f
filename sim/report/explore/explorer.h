/* Makes a run's picture in report.html one that can be explored, where the browser runs scripts. */
#pragma once

#include "report/explore/data.h"
#include "report/page/page.h"

/* Call it right after page_picture, whose picture then remains for readers without scripts. The runs of one
 * page share its room, so `runs_on_page` says how many there are. */
void explorer_add(Page *page, const ShownRun *run, int runs_on_page);

/* The same under a title, for a run that has no picture of its own for the explorer to stand in for. */
void explorer_add_titled(Page *page, const char *title, const ShownRun *run, int runs_on_page);
