/* Runs the dense search's operations, and reports its progress. */
#pragma once

#include "core/device/primitives.h"

typedef struct {
    msti_device *device;
    const char *stage;
    double progress; /* of `stage`, from 0 to 1 */
    double next_report_ms;
} msti_executor;

/* Calls msti_report_step if a report is due. Returns false if the device's error is set. */
bool msti_report_progress(msti_executor *executor);

/* Runs a for-each operation whose items may each read whole points. On the host it makes smaller
 * partitions than msti_run_for_each, and reports progress between them. Once the device's error is
 * set, it does nothing. */
#define MSTI_EXECUTE(executor, op, args, item_count)                                               \
    msti_execute_operation(executor, MSTI_OPERATION(op, args), item_count)

void msti_execute_operation(msti_executor *executor, msti_operation operation, size_t item_count);
