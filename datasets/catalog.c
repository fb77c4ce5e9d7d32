#include "datasets/catalog.h"

#include "core/portable.h"

#define DIMACS_URL "https://www.diag.uniroma1.it/challenge9/data/"
#define SUITESPARSE_URL "https://sparse.tamu.edu/MM/"

#define ROAD_PATH(kind, area, extension) "USA-road-" kind "/USA-road-" kind "." area extension
#define ROAD_DATASETS(area, region, weight)                                                        \
    {"USA-road-d." area, DIMACS_URL, ROAD_PATH("d", area, ".gr.gz"), region " roads, by distance", \
     weight},                                                                                      \
        {"USA-road-t." area, DIMACS_URL, ROAD_PATH("t", area, ".gr.gz"),                           \
         region " roads, by travel time", nullptr},                                                \
    {                                                                                              \
        "USA-road-d." area ".co", DIMACS_URL, ROAD_PATH("d", area, ".co.gz"),                      \
            region " roads: coordinates", nullptr                                                  \
    }
#define SUITESPARSE_DATASET(group, name, description)                                              \
    {name, SUITESPARSE_URL, group "/" name ".tar.gz", description, nullptr}

static const mst_dataset datasets[] = {
    ROAD_DATASETS("NY", "New York City", "261159288"),
    ROAD_DATASETS("BAY", "San Francisco Bay", nullptr),
    ROAD_DATASETS("COL", "Colorado", nullptr),
    ROAD_DATASETS("FLA", "Florida", nullptr),
    ROAD_DATASETS("NW", "Northwest USA", nullptr),
    ROAD_DATASETS("NE", "Northeast USA", nullptr),
    ROAD_DATASETS("CAL", "California and Nevada", nullptr),
    ROAD_DATASETS("LKS", "Great Lakes", nullptr),
    ROAD_DATASETS("E", "Eastern USA", nullptr),
    ROAD_DATASETS("W", "Western USA", nullptr),
    ROAD_DATASETS("CTR", "Central USA", nullptr),
    ROAD_DATASETS("USA", "All USA", nullptr),
    SUITESPARSE_DATASET("Newman", "karate", "Zachary's karate club"),
    SUITESPARSE_DATASET("HB", "1138_bus", "a power network, with real weights"),
    SUITESPARSE_DATASET("DIMACS10", "road_usa", "USA roads, unweighted"),
    SUITESPARSE_DATASET("DIMACS10", "europe_osm", "European roads from OpenStreetMap, unweighted"),
    SUITESPARSE_DATASET("DIMACS10", "delaunay_n24",
                        "a Delaunay triangulation of 2^24 random points"),
    SUITESPARSE_DATASET("DIMACS10", "kron_g500-logn21", "a Graph500 Kronecker graph of scale 21"),
    SUITESPARSE_DATASET("DIMACS10", "coPapersDBLP", "papers that share an author"),
    SUITESPARSE_DATASET("SNAP", "soc-LiveJournal1", "the LiveJournal social network"),
    SUITESPARSE_DATASET("SNAP", "as-Skitter", "an Internet topology"),
    SUITESPARSE_DATASET("SNAP", "cit-Patents", "citations among US patents"),
    SUITESPARSE_DATASET("LAW", "in-2004", "a crawl of the .in web"),
    SUITESPARSE_DATASET("GAP", "GAP-road", "USA roads with distances, from the GAP benchmark"),
};

const mst_dataset *msti_get_dataset(size_t index) {
    return index < MSTI_LENGTH(datasets) ? &datasets[index] : nullptr;
}
