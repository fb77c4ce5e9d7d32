#include "download.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "messages.h"
#include "subprocess.h"

enum { CURL_RANGE_ERROR = 33, CURL_BAD_DOWNLOAD_RESUME = 36, HTTP_RANGE_NOT_SATISFIABLE = 416 };

typedef enum { DOWNLOAD_COMPLETE, DOWNLOAD_INVALID, DOWNLOAD_FAILED } download_result;

/* Applies the graph reader's rule: one or more members with correct checksums, and nothing but zero
 * padding after each. gzread would ignore trailing garbage. */
static bool is_valid_gzip(const char *path) {
    FILE *file = fopen(path, "rbe");
    if (!file) return false;
    unsigned char input[1 << 16];
    unsigned char output[1 << 16];
    z_stream stream = {};
    int status = inflateInit2(&stream, 16 + MAX_WBITS);
    while (status == Z_OK || status == Z_STREAM_END) {
        if (stream.avail_in == 0) {
            if (feof(file) || ferror(file)) break;
            stream.next_in = input;
            stream.avail_in = (uInt)fread(input, 1, sizeof input, file);
        } else if (status == Z_OK) {
            stream.next_out = output;
            stream.avail_out = sizeof output;
            status = inflate(&stream, Z_NO_FLUSH);
        } else if (*stream.next_in == 0) {
            stream.next_in++;
            stream.avail_in--;
        } else {
            status = inflateReset(&stream);
        }
    }
    bool is_valid = status == Z_STREAM_END && !ferror(file);
    inflateEnd(&stream);
    fclose(file);
    return is_valid;
}

/* Appends the rest of `url` to `partial_path`. Prints an error only for DOWNLOAD_FAILED. */
static download_result run_curl(char *url, char *partial_path, bool show_progress) {
    char *verbosity = show_progress ? "--progress-bar" : "--silent";
    char *argv[] = {"curl",          "--fail", "--location",  "--globoff",
                    "--continue-at", "-",      "--write-out", "%{http_code} %{errormsg}",
                    "--url",         url,      "--output",    partial_path,
                    verbosity,       nullptr};
    subprocess curl;
    int error = start_subprocess(&curl, argv, STDIN_FILENO);
    if (error) {
        print_error(STATUS_FAILED, "mstool: cannot run curl (%s); install it, or download %s",
                    strerror(error), url);
        return DOWNLOAD_FAILED;
    }
    char output[1024] = "";
    size_t length = 0;
    int status = finish_subprocess(&curl, output, sizeof output - 1, &length);
    char *reason = nullptr;
    long http_status = strtol(output, &reason, 10);
    /* 416 means that no byte is left to fetch, which some versions of curl report as a failure.
     * Success proves nothing either: a server may send an error page with status 200, or close the
     * connection early without a Content-Length. */
    if (status == 0 || http_status == HTTP_RANGE_NOT_SATISFIABLE)
        return is_valid_gzip(partial_path) ? DOWNLOAD_COMPLETE : DOWNLOAD_INVALID;
    if (status == CURL_RANGE_ERROR || status == CURL_BAD_DOWNLOAD_RESUME) return DOWNLOAD_INVALID;
    print_error(STATUS_FAILED, "%s: the download failed (curl status %d%s%s)%s", url, status,
                *reason ? ":" : "", reason,
                access(partial_path, F_OK) == 0 ? "; run this again to resume it" : "");
    return DOWNLOAD_FAILED;
}

int download_gzip_file(char *url, const char *path, bool show_progress) {
    char partial_path[PATH_MAX + 8];
    snprintf(partial_path, sizeof partial_path, "%s.part", path);
    bool is_resuming = access(partial_path, F_OK) == 0;
    download_result result = run_curl(url, partial_path, show_progress);
    if (result == DOWNLOAD_INVALID && is_resuming && unlink(partial_path) == 0)
        result = run_curl(url, partial_path, show_progress);
    if (result == DOWNLOAD_FAILED) return STATUS_FAILED;
    if (result == DOWNLOAD_INVALID) {
        unlink(partial_path);
        return print_error(STATUS_FAILED, "%s: the server did not send a valid gzip file", url);
    }
    if (rename(partial_path, path) != 0)
        return print_error(STATUS_FAILED, "%s: cannot write: %m", path);
    return STATUS_OK;
}
