#pragma once

#include "options.h"

extern const subcommand datasets_subcommand;
