/* Converts lines from Well-Known Text to GeoJSON. */
#pragma once

#include "io/write/block_writer.h"

/* Returns true if `text` starts like a LINESTRING or a MULTILINESTRING that has points. */
bool msti_is_wkt_line(msti_span text);

/* Appends the geometry object for the C string `text`, which must satisfy msti_is_wkt_line. Returns
 * false if it is malformed. Sets `*is_projected` if a point is not a valid longitude and latitude.
 */
bool msti_append_wkt_as_geojson(msti_block *block, msti_span text, bool *is_projected);
