#pragma once

#include "options.h"

extern const subcommand convert_subcommand;
