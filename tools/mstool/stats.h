#pragma once

#include "options.h"

extern const subcommand stats_subcommand;
