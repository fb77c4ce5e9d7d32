/* Files that users mistake for supported ones. Most would otherwise pass for invalid edge lists. */
#pragma once

#include "io/formats/format.h"

/* Fails with a specific message if `probe` shows a known kind of file that cannot be read. */
bool msti_check_supported(const msti_probe *probe, const mst_read_options *options,
                          msti_error *error);
