#pragma once

#include "options.h"

extern const subcommand generate_subcommand;
