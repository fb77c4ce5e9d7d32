#include "datasets/generate.h"

#include <math.h>
#include <stdio.h>

#include "core/bits.h"

enum {
    ROAD_TILE_SIZE = 95,
    ROAD_EDGE_PERCENT = 61,
    MAX_UNIFORM_WEIGHT = 1000000,
    QUANTIZED_VALUE_COUNT = 10000,
    MAX_PLANTED_WEIGHT = 4,
    MAX_UNPLANTED_WEIGHT = 9,
};

/* Each candidate edge has 16 independent random streams. The last two are for its weight. */
enum { WEIGHT_STREAM = 14, STREAM_COUNT = 16 };

typedef enum { UNIFORM, QUANTIZED, LOG_NORMAL, UNIT, DESCENDING, PLANTED } weight_distribution;

struct msti_family {
    const char *name;
    /* Sets the endpoints of candidate `index`, counted from 0. Returns false if it is no edge. */
    bool (*get_edge)(const msti_generator *generator, uint64_t index, mst_edge *edge);
    weight_distribution weights;
    unsigned default_density;
    bool accepts_density;
};

static uint64_t get_random_bits(const msti_generator *generator, uint64_t index, unsigned stream) {
    return msti_hash_u64(generator->seed + index * STREAM_COUNT + stream);
}

static uint64_t get_random_below(const msti_generator *generator, uint64_t index, unsigned stream,
                                 uint64_t bound) {
    return (uint64_t)((__uint128_t)get_random_bits(generator, index, stream) * bound >> 64);
}

/* Uniform in (0, 1]. */
static double get_random_fraction(const msti_generator *generator, uint64_t index,
                                  unsigned stream) {
    return (double)((get_random_bits(generator, index, stream) >> 11) + 1) * 0x1p-53;
}

/* Cycle walking: applies a bijection on the id's bits until the result is a valid id. */
static uint64_t permute_id(const msti_generator *generator, uint64_t id) {
    uint64_t mask = ((uint64_t)1 << generator->id_bit_count) - 1;
    do {
        for (unsigned round = 0; round < 3; round++) {
            id = (id * 0x9e3779b97f4a7c15U + (generator->seed >> 8 * round)) & mask;
            id ^= id >> (generator->id_bit_count / 2 + 1);
        }
    } while (id >= generator->vertex_count);
    return id;
}

static bool get_lattice_edge(const msti_generator *generator, uint64_t index, mst_edge *edge) {
    enum { RIGHT, DOWN, DIAGONAL };
    uint64_t direction = index % generator->density;
    edge->u = index / generator->density;
    edge->v = edge->u + (direction != DOWN) + (direction != RIGHT) * generator->lattice_width;
    return direction == DOWN || (edge->u + 1) % generator->lattice_width != 0;
}

/* The size of the tile that contains `coordinate`, on an axis of length `extent`. */
static uint64_t get_tile_size(uint64_t coordinate, uint64_t extent) {
    return MSTI_MIN(ROAD_TILE_SIZE, extent - coordinate / ROAD_TILE_SIZE * ROAD_TILE_SIZE);
}

/* Ids are assigned tile by tile, as real road files assign them county by county. */
static uint64_t get_road_id(uint64_t x, uint64_t y, uint64_t width, uint64_t height) {
    return (y - y % ROAD_TILE_SIZE) * width + (x - x % ROAD_TILE_SIZE) * get_tile_size(y, height) +
           y % ROAD_TILE_SIZE * get_tile_size(x, width) + x % ROAD_TILE_SIZE;
}

static bool get_road_edge(const msti_generator *generator, uint64_t index, mst_edge *edge) {
    if (get_random_below(generator, index, 0, 100) >= ROAD_EDGE_PERCENT) return false;
    uint64_t width = generator->lattice_width;
    uint64_t height = generator->lattice_height;
    edge->u = index / 2;
    uint64_t tile_top = edge->u / (ROAD_TILE_SIZE * width) * ROAD_TILE_SIZE;
    uint64_t tile_height = get_tile_size(tile_top, height);
    uint64_t offset = edge->u - tile_top * width;
    uint64_t tile_left = offset / (ROAD_TILE_SIZE * tile_height) * ROAD_TILE_SIZE;
    uint64_t tile_width = get_tile_size(tile_left, width);
    offset -= tile_left * tile_height;
    uint64_t x = tile_left + offset % tile_width + (index % 2 == 0);
    uint64_t y = tile_top + offset / tile_width + (index % 2 == 1);
    if (x == width || y == height) return false;
    edge->v = get_road_id(x, y, width, height);
    return edge->v < generator->vertex_count;
}

static bool get_scattered_edge(const msti_generator *generator, uint64_t index, mst_edge *edge) {
    if (!get_road_edge(generator, index, edge)) return false;
    *edge = (mst_edge){.u = permute_id(generator, edge->u), .v = permute_id(generator, edge->v)};
    return true;
}

/* R-MAT with Graph500's quadrant probabilities: 57, 19, 19 and 5 percent. */
static bool get_kronecker_edge(const msti_generator *generator, uint64_t index, mst_edge *edge) {
    uint64_t u = 0;
    uint64_t v = 0;
    uint64_t bits = 0;
    for (unsigned level = 0; level < generator->id_bit_count; level++, bits >>= 16) {
        if (level % 4 == 0) bits = get_random_bits(generator, index, level / 4);
        uint64_t percent = (bits & 0xffff) * 100 >> 16;
        u = u << 1 | (percent >= 76);
        v = v << 1 | ((percent >= 57) ^ (percent >= 76) ^ (percent >= 95));
    }
    if (u >= generator->vertex_count || v >= generator->vertex_count) return false;
    *edge = (mst_edge){.u = permute_id(generator, u), .v = permute_id(generator, v)};
    return true;
}

static bool get_random_edge(const msti_generator *generator, uint64_t index, mst_edge *edge) {
    edge->u = get_random_below(generator, index, 0, generator->vertex_count);
    edge->v = get_random_below(generator, index, 1, generator->vertex_count);
    return true;
}

/* Each vertex but the first has one tree edge to a smaller vertex. These are spread evenly, so that
 * the loss of any long range of the file changes the forest. */
static bool is_planted(const msti_generator *generator, uint64_t index) {
    return index % generator->density == generator->density - 1 && index >= generator->density;
}

static bool get_planted_edge(const msti_generator *generator, uint64_t index, mst_edge *edge) {
    if (!is_planted(generator, index)) return get_random_edge(generator, index, edge);
    edge->v = index / generator->density;
    edge->u = get_random_below(generator, index, 0, edge->v);
    return true;
}

static bool get_path_edge(const msti_generator *generator, uint64_t index, mst_edge *edge) {
    *edge = (mst_edge){.u = index, .v = index + 1};
    return true;
}

static bool get_star_edge(const msti_generator *generator, uint64_t index, mst_edge *edge) {
    *edge = (mst_edge){.u = index, .v = generator->vertex_count - 1};
    return true;
}

static const msti_family families[] = {
    {"road", get_road_edge, LOG_NORMAL, 2, false},
    {"grid", get_lattice_edge, UNIFORM, 2, false},
    {"mesh", get_lattice_edge, QUANTIZED, 3, false},
    {"kron", get_kronecker_edge, UNIFORM, 16, true},
    {"random", get_random_edge, UNIFORM, 4, true},
    {"dense", get_random_edge, UNIFORM, 128, true},
    {"scattered", get_scattered_edge, LOG_NORMAL, 2, false},
    {"ties", get_lattice_edge, UNIT, 2, false},
    {"path", get_path_edge, DESCENDING, 1, false},
    {"star", get_star_edge, UNIFORM, 1, false},
    {"planted", get_planted_edge, PLANTED, 16, true},
};

static double generate_weight(const msti_generator *generator, uint64_t index) {
    bool is_real = generator->source.is_real;
    double fraction = get_random_fraction(generator, index, WEIGHT_STREAM);
    switch (generator->family->weights) {
    case UNIFORM:
        return fraction * (is_real ? 1 : MAX_UNIFORM_WEIGHT);
    case QUANTIZED:
        return ceil(fraction * QUANTIZED_VALUE_COUNT) / (is_real ? QUANTIZED_VALUE_COUNT : 1);
    case LOG_NORMAL: { /* the Box-Muller transform */
        double angle = 2 * M_PI * get_random_fraction(generator, index, WEIGHT_STREAM + 1);
        return exp(7.3 + sqrt(-2 * log(fraction)) * cos(angle));
    }
    case DESCENDING:
        return (double)(generator->vertex_count - 1 - index);
    case PLANTED:
        if (is_planted(generator, index))
            return (double)(1 + (index / generator->density - 1) % MAX_PLANTED_WEIGHT);
        return (double)(MAX_UNPLANTED_WEIGHT -
                        get_random_below(generator, index, WEIGHT_STREAM,
                                         MAX_UNPLANTED_WEIGHT - MAX_PLANTED_WEIGHT));
    case UNIT:
        break;
    }
    return 1;
}

static size_t generate_block(const msti_edge_source *source, size_t block_index, mst_edge *edges) {
    const msti_generator *generator = source->state;
    uint64_t end = MSTI_MIN((block_index + 1) * MSTI_SOURCE_BLOCK_SIZE,
                            generator->vertex_count * generator->density);
    size_t count = 0;
    for (uint64_t index = block_index * MSTI_SOURCE_BLOCK_SIZE; index < end; index++) {
        mst_edge edge;
        if (!generator->family->get_edge(generator, index, &edge)) continue;
        if (edge.u == edge.v || edge.v >= generator->vertex_count) continue;
        double weight = generate_weight(generator, index);
        edge.weight = source->is_real ? (mst_weight){.real = weight}
                                      : (mst_weight){.integer = (int64_t)ceil(weight)};
        edges[count++] =
            (mst_edge){MSTI_MIN(edge.u, edge.v) + 1, MSTI_MAX(edge.u, edge.v) + 1, edge.weight};
    }
    return count;
}

static const msti_family *find_family(const char *name, msti_error *error) {
    char names[MSTI_MESSAGE_BYTES] = "";
    for (size_t i = 0; i < MSTI_LENGTH(families); i++) {
        if (strcmp(families[i].name, name) == 0) return &families[i];
        const char *separator = i + 1 < MSTI_LENGTH(families) ? ", " : " and ";
        size_t length = strlen(names);
        snprintf(names + length, sizeof names - length, "%s%s", i ? separator : "",
                 families[i].name);
    }
    msti_set_error(error, MST_BAD_ARGUMENT, "no family is named '%s'; there are %s", name, names);
    return nullptr;
}

bool msti_init_generator(const mst_generate_options *options, msti_generator *generator,
                         msti_error *error) {
    const msti_family *family = find_family(options->family ? options->family : "", error);
    if (!family) return false;
    uint64_t vertex_count = options->vertices;
    if (vertex_count < 1 || vertex_count > INT32_MAX)
        return msti_set_error(error, MST_BAD_ARGUMENT, "the size must be 1 to %d vertices",
                              INT32_MAX);
    if (options->density && !family->accepts_density)
        return msti_set_error(error, MST_BAD_ARGUMENT,
                              "only families of random pairs take a density, and %s is not one",
                              family->name);
    uint64_t density = options->density ? options->density : family->default_density;
    if (density > ((uint64_t)1 << 59) / vertex_count)
        return msti_set_error(error, MST_BAD_ARGUMENT,
                              "the size times the density must not exceed 2^59");

    uint64_t width = (uint64_t)ceil(sqrt((double)vertex_count));
    *generator = (msti_generator){
        .source = {.fill_block = generate_block,
                   .state = generator,
                   .block_count = msti_divide_up(vertex_count * density, MSTI_SOURCE_BLOCK_SIZE),
                   .vertices = {.is_declared = true, .first_id = 1, .count = vertex_count},
                   .is_real = options->real,
                   .is_weighted = true},
        .family = family,
        .vertex_count = vertex_count,
        .seed = msti_hash_u64(options->seed),
        .density = density,
        .lattice_width = width,
        .lattice_height = msti_divide_up(vertex_count, width),
        .id_bit_count = msti_get_bit_length(vertex_count - 1)};
    return true;
}
