/* The general sticky algorithm (KIP-54): free partitions go to the shortest lists, and then partitions
 * move from long lists to short ones. It moves copies and never deletes one, so a double claim survives
 * it. */
#pragma once

#include "assign/sticky_claims.h"

/* Keeps `claims->holder` up to date as partitions move. */
void sticky_balance(Draft *draft, Claims *claims);
