/* Prints a weighted .egr graph in a text style that `mstool convert` does not write.
 *
 *     benchmark-table STYLE GRAPH.egr PART PART_COUNT
 *
 * It prints one part of the rows, so that the benchmark can run the parts in parallel. The styles
 * are in print_row. Each arc is a row, except in the symmetric Matrix Market styles and in "osmnx".
 */
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

typedef enum {
    FLOAT17,
    OUTLIERS,
    FORTRAN,
    SAVETXT,
    WIDE,
    QUOTED,
    HASHED,
    OSMNX,
    STYLE_COUNT
} table_style;

static const struct {
    const char *name;
    const char *header;
} styles[STYLE_COUNT] = {
    {"float17", "%%MatrixMarket matrix coordinate real symmetric\n"},
    {"outliers", "%%MatrixMarket matrix coordinate integer symmetric\n"},
    {"fortran", "%%MatrixMarket matrix coordinate real general\n"},
    {"savetxt", ""},
    {"wide", "source,target,weight,a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q,r,s,t\n"},
    {"quoted", "\"source\",\"target\",\"weight\"\n"},
    {"hashed", ""},
    {"osmnx", "u,v,key,highway,oneway,length\n"},
};

/* Odd multipliers, so both maps are one-to-one. */
static uint64_t hash_id(uint64_t id) {
    return id * 0x9e3779b97f4a7c15U & INT64_MAX;
}

static uint64_t make_osm_id(uint64_t id) {
    return 1 + (id * 0x27d4eb2f165667c5U & (((uint64_t)1 << 34) - 1));
}

static void print_row(table_style style, uint64_t u, uint64_t v, int32_t weight) {
    double length = weight * 0.1234567 + (double)(hash_id(u + v) >> 10) * 0x1p-53;
    char text[32];
    switch (style) {
    case FLOAT17:
        printf("%" PRIu64 " %" PRIu64 " %.17g\n", u + 1, v + 1, length);
        break;
    case OUTLIERS:
        printf("%" PRIu64 " %" PRIu64 " %" PRId64 "\n", u + 1, v + 1,
               hash_id(u + v) >> 54 ? weight : INT64_MAX - weight);
        break;
    case FORTRAN:
        snprintf(text, sizeof text, "%.15E", length);
        text[strcspn(text, "E")] = 'D';
        printf("%" PRIu64 " %" PRIu64 " %s\n", u + 1, v + 1, text);
        break;
    case SAVETXT:
        printf("%.18e %.18e %.18e\n", (double)u, (double)v, (double)weight);
        break;
    case WIDE:
        printf("%" PRIu64 ",%" PRIu64 ",%d", u, v, weight);
        for (int i = 0; i < 5; i++)
            printf(",%d,road,no,%d.5", weight + i, weight % 100);
        putchar('\n');
        break;
    case QUOTED:
        printf("\"%" PRIu64 "\",\"%" PRIu64 "\",\"%d\"\n", u, v, weight);
        break;
    case HASHED:
        printf("%" PRIu64 " %" PRIu64 " %d\n", hash_id(u), hash_id(v), weight);
        break;
    default:
        printf("%" PRIu64 ",%" PRIu64 ",0,residential,False,%.3f\n", make_osm_id(u), make_osm_id(v),
               length);
    }
}

/* Returns the file's words, or null. */
static const uint32_t *map_file(const char *path) {
    struct stat status;
    int descriptor = open(path, O_RDONLY);
    if (descriptor < 0 || fstat(descriptor, &status) != 0) return nullptr;
    void *words = mmap(nullptr, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    return words == MAP_FAILED ? nullptr : words;
}

int main(int argc, char **argv) {
    table_style style = 0;
    while (argc == 5 && style < STYLE_COUNT && strcmp(argv[1], styles[style].name) != 0)
        style++;
    const uint32_t *words = argc == 5 && style < STYLE_COUNT ? map_file(argv[2]) : nullptr;
    if (!words) {
        fputs("usage: benchmark-table STYLE GRAPH.egr PART PART_COUNT\n", stderr);
        return 2;
    }
    uint64_t part = strtoull(argv[3], nullptr, 10);
    uint64_t part_count = strtoull(argv[4], nullptr, 10);
    uint64_t vertex_count = words[0];
    const uint32_t *offsets = words + 2;
    const uint32_t *targets = offsets + vertex_count + 1;
    const int32_t *weights = (const int32_t *)targets + words[1];
    bool has_one_arc = style == FLOAT17 || style == OUTLIERS || style == OSMNX;

    if (part == 0) fputs(styles[style].header, stdout);
    if (part == 0 && styles[style].header[0] == '%')
        printf("%u %u %u\n", words[0], words[0], words[1] >> has_one_arc);
    /* A prime above any vertex count, so that the stride permutes the vertices. */
    uint64_t stride = style == OSMNX ? 2654435761U : 1;
    for (uint64_t i = vertex_count * part / part_count; i < vertex_count * (part + 1) / part_count;
         i++) {
        uint64_t u = i * stride % vertex_count;
        for (uint32_t arc = offsets[u]; arc < offsets[u + 1]; arc++)
            if (!has_one_arc || targets[arc] < u) print_row(style, u, targets[arc], weights[arc]);
    }
    return fflush(stdout) != 0;
}
