/* Infers the syntax of a matrix, by trying each candidate on the first rows. */
#pragma once

#include "io/formats/matrix/trial.h"

/* `text` starts the file, and is all of it if `is_complete`. `header_option` is
 * mst_read_options.header. */
msti_matrix_inference msti_infer_matrix(msti_span text, bool is_complete, mst_header header_option);
