/* Sets all streams to one clock.
 *
 * A stream may lack its zone, its date or any stamp. An *anchor* is an event that two logs both have, such as
 * the end of a generation's join phase. Streams are placed one after another by the anchors that they share
 * with those already placed. One that shares none is moved by whole zones to where its lines best coincide.
 */
#pragma once

#include "diagnose/clues/evidence.h"

/* The clues must be sorted by stream, and stay so. */
void clocks_align(LogEvidence *evidence);
