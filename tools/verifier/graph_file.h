/* Reads GraphML, GML and Pajek with igraph's readers, for the library (io/formats/igraph.c).
 *
 *     mstool-igraph read FORMAT [WEIGHT_ATTRIBUTE] <FILE >REPLY
 *
 * An empty WEIGHT_ATTRIBUTE ignores the weights. The reply is a sequence of NUL-terminated strings:
 * "mstool-igraph graph 1", and then either "error", the mst_hint flags and a message, or:
 *
 * - "integer", "real" or "unweighted";
 * - the weight's attribute or, if there is none, a numeric attribute that could have been it;
 * - the number of vertices, and that of edges;
 * - the name of each vertex, or one empty string if they are numbered from 1.
 *
 * An mst_edge for each edge follows, whose ids are the indices of the vertices. */
#pragma once

/* Converts standard input to the reply on standard output, and exits. `format` is "graphml", "gml"
 * or "pajek". A null `attribute_name` selects the weight by its default names. */
[[noreturn]] void convert_graph_file(const char *format, const char *attribute_name);
