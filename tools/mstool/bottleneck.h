#pragma once

#include "options.h"

extern const subcommand bottleneck_subcommand;
