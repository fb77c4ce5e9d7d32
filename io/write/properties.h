/* The columns of an input table as the typed, uniquely named properties of edges. */
#pragma once

#include "io/write/writer.h"

/* Each type includes the values of those after it. */
typedef enum { MSTI_PROPERTY_STRING, MSTI_PROPERTY_REAL, MSTI_PROPERTY_INTEGER } msti_property_type;

typedef struct {
    /* The header's name, with the column's number appended if it is empty or not unique. It is null
     * for a column that repeats the writer's own "u", "v" or "weight". */
    char *name;
    msti_property_type type; /* of the cells that are not empty; a number has JSON's syntax */
} msti_property;

/* For msti_writer.prepare and .release: `state->format_state` is an msti_property for each column
 * of the kept rows, or null if there are none. */
bool msti_prepare_properties(msti_writer_state *state);
void msti_release_properties(msti_writer_state *state);
