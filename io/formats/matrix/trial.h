/* Tests one candidate syntax of a matrix on the first rows, and scores it. */
#pragma once

#include "io/formats/matrix/syntax.h"

enum { MSTI_MAX_TRIAL_ROWS = 32 };

/* The classification of the text if the options give no format. */
typedef enum {
    MSTI_NO_MATRIX,        /* no syntax fits even the first row */
    MSTI_POSSIBLE_MATRIX,  /* it may as well be any other table */
    MSTI_AMBIGUOUS_MATRIX, /* a zero may or may not be an edge */
    MSTI_LABELED_MATRIX,   /* the same, but it is square and labels identify its rows as vertices */
    MSTI_DISTANCE_MATRIX,  /* PHYLIP or snp-dists */
} msti_matrix_kind;

typedef struct {
    msti_matrix_kind kind;
    /* If no candidate fits all rows, this is the one that fits the most, and parsing fails. */
    msti_matrix_syntax syntax;
    msti_span header;    /* the line of column labels */
    bool ignores_header; /* it has default names such as V1, or the rows have other labels */
    const char *rows;    /* where the first row starts */
    bool has_real_value; /* this and the next describe the first cells */
    bool has_comma_value;
    double first_diagonal_value; /* NaN if there is none */
} msti_matrix_inference;

/* The sample, and the best candidate so far. */
typedef struct {
    const char *end;
    bool is_complete; /* the file ends at `end` */
    msti_matrix_inference best;
    uint64_t best_score; /* above MSTI_MAX_TRIAL_ROWS if `best` fits all rows of the sample */
} msti_matrix_search;

/* Replaces `search->best` if `candidate`, of which `syntax`, `rows` and any header are set, has a
 * higher score. */
void msti_try_matrix_syntax(msti_matrix_search *search, msti_matrix_inference candidate);
