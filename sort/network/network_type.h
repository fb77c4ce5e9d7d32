#pragma once

typedef enum { MSTI_BITONIC, MSTI_ODD_EVEN } msti_network_type;
