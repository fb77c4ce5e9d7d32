#pragma once

#include "options.h"

extern const subcommand steiner_subcommand;
