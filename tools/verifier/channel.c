#include "channel.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static uint64_t received_bytes;

void receive_bytes(void *buffer, size_t size) {
    if (fread(buffer, 1, size, stdin) != size) exit_with_error("its input is truncated");
    received_bytes += size;
}

void exit_with_reply(verifier_reply reply) {
    memcpy(reply.magic, VERIFIER_MAGIC, sizeof reply.magic);
    reply.received_bytes = received_bytes;
    /* The kernel reclaims the memory faster than free would. */
    _exit(write(STDOUT_FILENO, &reply, sizeof reply) == sizeof reply ? 0 : 1);
}

void exit_with_error(const char *format, ...) {
    verifier_reply reply = {.result = RESULT_ERROR};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reply.reason, sizeof reply.reason, format, arguments);
    va_end(arguments);
    exit_with_reply(reply);
}
