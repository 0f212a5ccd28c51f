/* What the readers of a consumer's spec and of the cluster need. */
#pragma once

#include "scenario/read/cluster.h"
#include "scenario/read/consumer_spec.h"
#include "scenario/read/distribution.h"
#include "scenario/read/targets.h"
#include "scenario/read/topics.h"
