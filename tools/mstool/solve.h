#pragma once

#include "options.h"

/* `mstool FILE...`, the default subcommand. */
extern const subcommand solve_subcommand;
