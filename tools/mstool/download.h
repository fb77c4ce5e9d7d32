#pragma once

/* Downloads the gzip file at `url` with curl, and returns an exit status. The data accumulates in
 * `path`.part, from which a later call resumes, and is renamed to `path` once it is valid. */
int download_gzip_file(char *url, const char *path, bool show_progress);
