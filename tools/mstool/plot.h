#pragma once

#include "options.h"

extern const subcommand plot_subcommand;
