/* The verifier's end of the protocol, on standard input and output. */
#pragma once

#include "protocol.h"

/* Reads exactly `size` bytes into `buffer`, or exits with an error reply. */
void receive_bytes(void *buffer, size_t size);

/* Sends `reply` and exits. */
[[noreturn]] void exit_with_reply(verifier_reply reply);
[[gnu::format(printf, 1, 2)]] [[noreturn]] void exit_with_error(const char *format, ...);
