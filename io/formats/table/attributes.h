/* The rows that NetworkX's write_edgelist writes: two vertices and a Python dictionary, as in
 * "a b {'weight': 4}". */
#pragma once

#include "io/formats/table/sample.h"
#include "io/parse/reader.h"

/* Splits `line` into the text of its `endpoints` and its `attributes`, which are in braces. Returns
 * the separator between the two, or 0 if the line has no attributes. */
char msti_split_attributes(msti_span line, msti_span *endpoints, msti_span *attributes);

/* Returns the value of `key`, without a wrapper such as np.float64(), or an empty span. */
msti_span msti_find_attribute(msti_span attributes, const char *key);

/* Sets `sample` to the endpoints of the first rows of `text`, which have attributes, and `*key` to
 * that of their weight, or to null if they are unweighted. */
bool msti_sample_attributes(msti_reader *reader, msti_span text, msti_table_sample *sample,
                            const char **key);
/* Fails if the `attributes` of a row of an unweighted list have a weight. */
bool msti_check_no_weight(msti_chunk *chunk, msti_span attributes);
