#pragma once

#include "model/attempts.h"
