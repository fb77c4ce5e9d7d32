/* The parallel loop of every text format: each thread takes a chunk, parses it on the GPU or the
 * host, and commits its entries in file order. */
#pragma once

#include "io/parse/reader.h"

/* Parses the rest of the input as `reader->layout` describes, and runs the whole-file checks. */
bool msti_parse_text(msti_reader *reader);
