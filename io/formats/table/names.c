#include "io/formats/table/names.h"

#include <ctype.h>

#include "io/parse/record.h"

static const char *const known_names[MSTI_NAME_KIND_COUNT] = {
    [MSTI_NAME_SOURCE] = "source from u src node1",
    [MSTI_NAME_TARGET] = "target to v dst node2",
    [MSTI_NAME_SOURCE_ID] = "origin vertex1 nodea",
    [MSTI_NAME_TARGET_ID] = "destination dest vertex2 nodeb",
    [MSTI_NAME_WEIGHT] = "weight w",
    [MSTI_NAME_LENGTH] = "distance length",
    [MSTI_NAME_COST] = "cost",
    [MSTI_NAME_QUANTITY] = "dist km miles meters metres score value price count similarity",
    [MSTI_NAME_REVERSE_COST] = "reversecost",
    [MSTI_NAME_COORDINATE] = "x y z lon lng long lat longitude latitude easting northing",
    [MSTI_NAME_TIME] = "t ts epoch created createdat updated updatedat day month",
    [MSTI_NAME_TIMESTAMP] = "date datetime timestamp timeset unixtime year",
    [MSTI_NAME_ID] = "id key index edgeid",
    [MSTI_NAME_LABEL] = "label type",
};

static msti_name_kind find_known_name(msti_span name) {
    for (msti_name_kind kind = MSTI_NAME_SOURCE; kind < MSTI_NAME_KIND_COUNT; kind++)
        if (msti_is_one_of(name, known_names[kind])) return kind;
    return MSTI_NAME_UNKNOWN;
}

msti_name_kind msti_classify_name(msti_span name) {
    char buffer[32];
    size_t length = 0;
    for (const char *next = name.begin; next < name.end && length < sizeof buffer; next++)
        if (!strchr(" _-.", *next)) buffer[length++] = *next;
    if (length == 0) return MSTI_NAME_UNKNOWN;
    name = (msti_span){buffer, buffer + length};
    msti_name_kind kind = find_known_name(name);
    if (kind != MSTI_NAME_UNKNOWN) return kind;
    if (msti_starts_with(name, "time") || msti_ends_with(name, "time") ||
        msti_ends_with(name, "timestamp") || msti_starts_with(name, "date"))
        return MSTI_NAME_TIME;
    if (msti_starts_with(name, "weight") || msti_starts_with(name, "length") ||
        msti_starts_with(name, "distance") || msti_starts_with(name, "cost"))
        return MSTI_NAME_QUANTITY; /* with a unit */
    static const char *const suffixes[] = {"id", "node", "vertex"};
    for (size_t i = 0; i < MSTI_LENGTH(suffixes); i++)
        if (msti_ends_with(name, suffixes[i])) name.end -= strlen(suffixes[i]);
    kind = find_known_name(name);
    if (kind == MSTI_NAME_SOURCE || kind == MSTI_NAME_SOURCE_ID) return MSTI_NAME_SOURCE_ID;
    if (kind == MSTI_NAME_TARGET || kind == MSTI_NAME_TARGET_ID) return MSTI_NAME_TARGET_ID;
    return MSTI_NAME_UNKNOWN;
}

/* Returns true if a word starts at `position`: after punctuation, or at a capital in camel case. */
static bool is_word_start(msti_span name, const char *position) {
    if (position == name.begin) return true;
    unsigned char previous = (unsigned char)position[-1];
    if (islower(previous)) return isupper((unsigned char)*position);
    return previous < 0x80 && !isalpha(previous);
}

static bool has_word_prefix(msti_span name, const char *prefix) {
    for (msti_span rest = name; !msti_is_empty(rest); rest.begin++)
        if (msti_starts_with(rest, prefix) && is_word_start(name, rest.begin)) return true;
    return false;
}

bool msti_is_id_name(msti_span name) {
    return msti_classify_name(name) == MSTI_NAME_ID ||
           (msti_ends_with(name, "id") && is_word_start(name, name.end - strlen("id"))) ||
           msti_is_one_of(name, "fid gid ogc_fid objectid osmid") ||
           msti_starts_with(name, "Unnamed: ") || msti_starts_with(name, "__index_level_");
}

/* Returns 1 for the name of a latitude, -1 for that of a longitude, and 0 for neither or both. */
static int classify_axis(msti_span name) {
    bool is_longitude = has_word_prefix(name, "lon") || has_word_prefix(name, "lng");
    return (int)has_word_prefix(name, "lat") - (int)is_longitude;
}

bool msti_are_axes_reversed(msti_span longitude, msti_span latitude) {
    return classify_axis(longitude) > classify_axis(latitude);
}

bool msti_is_total_label(msti_span label) {
    return msti_is_one_of(label, "total totals all sum") || msti_ends_with(label, " total");
}

msti_name_index msti_index_names(msti_span header, char separator, size_t first_column) {
    msti_name_index names = {};
    msti_field_iterator fields = msti_iterate_fields(header, separator);
    msti_span name;
    for (size_t column = first_column; msti_next_field(&fields, &name); column++) {
        msti_name_kind kind = msti_classify_name(name);
        if (names.counts[kind]++ == 0) names.columns[kind] = column;
    }
    for (size_t side = 0; side < 2; side++) {
        if (names.counts[MSTI_NAME_SOURCE + side]) continue;
        names.counts[MSTI_NAME_SOURCE + side] = names.counts[MSTI_NAME_SOURCE_ID + side];
        names.columns[MSTI_NAME_SOURCE + side] = names.columns[MSTI_NAME_SOURCE_ID + side];
    }
    return names;
}
