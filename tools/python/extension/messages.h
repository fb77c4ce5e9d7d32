/* Converts the library's errors and warnings to Python's. */
#pragma once

#include <Python.h>
#include <mstool.h>

typedef struct {
    char text[8192]; /* newline-terminated messages */
} message_buffer;

/* Appends `message`, and the keyword argument for each mst_hint flag in `hints`. Text that does not
 * fit is truncated. Does not require the GIL. */
void append_message(message_buffer *buffer, const char *message, unsigned hints);

/* Raises the exception for `status` with the first message or, for MST_OK, issues each message as a
 * warning. `system_errno` selects the subclass of OSError. Returns None, or null if it raised. */
PyObject *report_messages(message_buffer *buffer, mst_status status, int system_errno);
