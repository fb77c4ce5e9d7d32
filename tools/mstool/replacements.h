#pragma once

#include "options.h"

extern const subcommand replacements_subcommand;
