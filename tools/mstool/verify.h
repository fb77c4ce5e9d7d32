#pragma once

#include "options.h"

extern const subcommand verify_subcommand;
