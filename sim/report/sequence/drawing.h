/* Writes a sequence diagram as a picture, or as text for a wiki. Both return a new text. */
#pragma once

#include "report/sequence/diagram.h"

char *diagram_svg(const Diagram *diagram);
char *diagram_mermaid(const Diagram *diagram);
