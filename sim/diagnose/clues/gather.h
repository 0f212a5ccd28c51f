/* Reads the files once, and keeps a clue for each known line.
 *
 * The application's own lines are passed over unread, but for a sample whose stamps show when its process was
 * running. The sample is every line at first, and later one in every few kilobytes, so a process that wrote
 * nothing for a while shows as a gap however much it wrote before. */
#pragma once

#include "diagnose/clues/evidence.h"

/* A clue's time is as its line has it. With a `group`, lines that name another are kept only while there is
 * room to spare: they show which pods are not of that group. */
bool evidence_gather(LogEvidence *evidence, const char *group, GError **error);
