/* A chart of the forest's weights by rank. A step in the curve suggests a clustering threshold. */
#pragma once

#include "plot/figure.h"

bool msti_draw_chart(const msti_figure *figure);
