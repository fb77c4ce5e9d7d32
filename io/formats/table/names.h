/* What the name of a column says about its content. Letter case, spaces, underscores, hyphens and
 * points are ignored. */
#pragma once

#include "core/span.h"

typedef enum {
    MSTI_NAME_UNKNOWN,
    MSTI_NAME_SOURCE,
    MSTI_NAME_TARGET,
    MSTI_NAME_SOURCE_ID, /* with a suffix, as in FromNodeId; it yields to a name without one */
    MSTI_NAME_TARGET_ID,
    MSTI_NAME_WEIGHT,
    MSTI_NAME_LENGTH, /* these two yield to MSTI_NAME_WEIGHT */
    MSTI_NAME_COST,
    MSTI_NAME_QUANTITY, /* is the weight only among three columns */
    MSTI_NAME_REVERSE_COST,
    MSTI_NAME_COORDINATE,
    MSTI_NAME_TIME, /* a duration or a timestamp */
    /* These are never a weight. */
    MSTI_NAME_TIMESTAMP,
    MSTI_NAME_ID,
    MSTI_NAME_LABEL,
    MSTI_NAME_KIND_COUNT,
} msti_name_kind;

msti_name_kind msti_classify_name(msti_span name);

/* Returns true if `name` is that of an identifier or an index, such as link_id, CustomerID, fid or
 * pandas' "Unnamed: 0". */
bool msti_is_id_name(msti_span name);
/* Returns true if the names contradict the roles of their columns: `longitude` has a word that
 * starts like "latitude", as in stop_lat or decimalLatitude, or `latitude` one like "longitude". */
bool msti_are_axes_reversed(msti_span longitude, msti_span latitude);

/* For each kind, the number of a header's fields that have it, and the index of the first. */
typedef struct {
    size_t counts[MSTI_NAME_KIND_COUNT];
    size_t columns[MSTI_NAME_KIND_COUNT];
} msti_name_index;

/* Returns true if a spreadsheet or pandas gives `label` to a row or column of sums. */
bool msti_is_total_label(msti_span label);

/* Indexes the fields of `header`, of which the first names column `first_column`. A kind that ends
 * in _ID stands in for its plain kind where that is absent. */
msti_name_index msti_index_names(msti_span header, char separator, size_t first_column);

static inline bool msti_has_endpoint_names(const msti_name_index *names) {
    return names->counts[MSTI_NAME_SOURCE] && names->counts[MSTI_NAME_TARGET];
}

/* Returns true if the fields of `line` name both endpoints. */
static inline bool msti_is_endpoint_header(msti_span line, char separator) {
    msti_name_index names = msti_index_names(line, separator, 0);
    return msti_has_endpoint_names(&names);
}
