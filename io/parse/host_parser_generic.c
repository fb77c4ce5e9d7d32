#include "io/parse/host_loops.h"

const msti_host_parser msti_generic_parser = {parse_fast_lines, parse_named_lines,
                                              find_irregular_quote};
