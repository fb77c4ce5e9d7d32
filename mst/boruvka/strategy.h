/* The solver's strategies. */
#pragma once

/* How the solver shrinks the graph before it copies the remaining edges out of the CSR. */
typedef enum {
    /* Solves the light edges first. Most heavy edges are then internal to the largest component,
     * and are filtered out, as in Filter-Kruskal (Osipov, Sanders and Singler, 2009). */
    MSTI_PHASE_LIGHT_EDGES,
    MSTI_PHASE_CSR_ROUND, /* runs one Borůvka round directly on the CSR */
    MSTI_PHASE_TILES,     /* contracts ranges of consecutive vertices locally; see tiles.h */
} msti_initial_phase;

/* Every strategy gives the same forest. */
typedef struct msti_strategy {
    msti_initial_phase initial_phase;
    unsigned tile_bits; /* a tile on the host has 2^tile_bits vertices; 0 for the default */
    double light_edges_per_vertex; /* for MSTI_PHASE_LIGHT_EDGES */
} msti_strategy;
