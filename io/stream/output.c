#include "io/stream/output.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "core/thread_pool.h"
#include "io/stream/path.h"

enum { MAX_SYMLINK_DEPTH = 40, WRITEBACK_BYTES = 4 << 20 };

static bool set_write_error(const msti_output *output) {
    return msti_set_system_error(output->error, "cannot write: %m");
}

static void set_exists(msti_temp_file *temp_file, bool exists) {
    __atomic_store_n(&temp_file->exists, exists, __ATOMIC_SEQ_CST);
}

/* Includes the trailing slash. */
static size_t get_directory_length(const char *path) {
    return (size_t)(basename(path) - path);
}

/* Follows symbolic links in the last component of `path`. Unlike realpath, it accepts a target that
 * does not exist. Sets errno on failure. */
static bool resolve_symlinks(const char *path, char resolved[PATH_MAX]) {
    char target[PATH_MAX];
    size_t directory_length = 0;
    for (unsigned depth = 0; depth <= MAX_SYMLINK_DEPTH; depth++) {
        if (directory_length + strlen(path) >= PATH_MAX) {
            errno = ENAMETOOLONG;
            return false;
        }
        memcpy(resolved + directory_length, path, strlen(path) + 1);
        ssize_t length = readlink(resolved, target, sizeof target - 1);
        if (length < 0) return errno == EINVAL || errno == ENOENT;
        target[length] = '\0';
        path = target;
        directory_length = target[0] == '/' ? 0 : get_directory_length(resolved);
    }
    errno = ELOOP;
    return false;
}

/* Best effort, since the process or the file system may not allow these calls. The owner changes
 * last, because the other calls require ownership. */
static void copy_permissions(const char *old_path, const struct stat *old_status, int descriptor) {
    static const char acl_name[] = "system.posix_acl_access";
    mode_t mode = old_status->st_mode & ACCESSPERMS;
    bool is_same_group = fchown(descriptor, (uid_t)-1, old_status->st_gid) == 0;
    /* Another group must not gain access. */
    if (!is_same_group) mode &= ~(mode_t)S_IRWXG | (mode & S_IRWXO) << 3;

    char acl[4096];
    ssize_t acl_size = is_same_group ? getxattr(old_path, acl_name, acl, sizeof acl) : -1;
    if (acl_size > 0)
        fsetxattr(descriptor, acl_name, acl, (size_t)acl_size, 0);
    else
        fremovexattr(descriptor, acl_name); /* inherited from the directory */
    fchmod(descriptor, mode);
    [[maybe_unused]] int result = fchown(descriptor, old_status->st_uid, (gid_t)-1);
}

/* Creates the file in the directory of the final path. Returns its descriptor, or -1 with errno. */
static int open_temp_file(const char *path, msti_output *output) {
    struct stat old_status;
    bool is_replacement = stat(path, &old_status) == 0;
    /* This includes a link that the kernel refuses to follow, under fs.protected_symlinks. */
    if (!is_replacement && errno != ENOENT) return -1;
    if (is_replacement && access(path, W_OK) != 0) return -1;
    if (!resolve_symlinks(path, output->final_path)) return -1;

    msti_temp_file *temp_file = output->temp_file;
    for (unsigned attempt = 0;; attempt++) {
        snprintf(temp_file->path, sizeof temp_file->path, "%.*s.mstool-%d-%u",
                 (int)get_directory_length(output->final_path), output->final_path, gettid(),
                 attempt);
        set_exists(temp_file, true);
        int descriptor = open(temp_file->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                              is_replacement ? 0600 : 0666);
        if (descriptor >= 0) {
            if (is_replacement) copy_permissions(path, &old_status, descriptor);
            return descriptor;
        }
        set_exists(temp_file, false);
        if (errno != EEXIST) return -1;
    }
}

bool msti_open_output(const char *path, msti_temp_file *temp_file, msti_error *error,
                      msti_output *output) {
    *output = (msti_output){.error = error, .temp_file = temp_file};
    /* An inherited descriptor is not reopened, because it may be in append mode. */
    int inherited_descriptor = msti_get_output_descriptor(path);
    if (inherited_descriptor >= 0)
        output->descriptor = fcntl(inherited_descriptor, F_DUPFD_CLOEXEC, 0);
    else if (msti_is_stream_path(path))
        output->descriptor = open(path, O_WRONLY | O_CLOEXEC);
    else
        output->descriptor = open_temp_file(path, output);
    if (output->descriptor < 0) return set_write_error(output);
    return true;
}

/* Overlaps disk writes with formatting, so that the final fsync has little left to do. Write-back
 * stays one window behind the bytes from `begin` to `end`, since other threads still fill that. */
static void start_writeback(const msti_output *output, uint64_t begin, uint64_t end) {
    for (uint64_t window = MSTI_MAX(begin / WRITEBACK_BYTES, 1); window < end / WRITEBACK_BYTES;
         window++)
        sync_file_range(output->descriptor, (off_t)((window - 1) * WRITEBACK_BYTES),
                        WRITEBACK_BYTES, SYNC_FILE_RANGE_WRITE);
}

/* A negative `offset` means the descriptor's own position. */
static void write_fully(const msti_output *output, const char *bytes, size_t size, off_t offset) {
    for (size_t total = 0; total < size && !msti_has_error(output->error);) {
        ssize_t count =
            TEMP_FAILURE_RETRY(offset < 0 ? write(output->descriptor, bytes + total, size - total)
                                          : pwrite(output->descriptor, bytes + total, size - total,
                                                   offset + (off_t)total));
        if (count < 0)
            set_write_error(output);
        else
            total += (size_t)count;
    }
}

bool msti_write_in_order(msti_output *output, size_t *current_ticket, size_t ticket,
                         const void *bytes, size_t size) {
    bool is_temp_file = output->temp_file->exists;
    msti_wait_for_ticket(current_ticket, ticket);
    uint64_t offset = output->written_size;
    output->written_size += size;
    if (!is_temp_file) write_fully(output, bytes, size, -1);
    msti_advance_ticket(current_ticket);
    if (is_temp_file) {
        write_fully(output, bytes, size, (off_t)offset);
        start_writeback(output, offset, offset + size);
    }
    return !msti_has_error(output->error);
}

bool msti_write_bytes(msti_output *output, const void *bytes, size_t size) {
    return msti_write_in_order(output, &(size_t){0}, 0, bytes, size);
}

static bool should_commit(const msti_output *output) {
    return output->temp_file->exists && !msti_has_error(output->error);
}

bool msti_close_output(msti_output *output) {
    msti_temp_file *temp_file = output->temp_file;
    /* EINVAL: the file system has no fsync. */
    if (should_commit(output) && TEMP_FAILURE_RETRY(fsync(output->descriptor)) != 0 &&
        errno != EINVAL)
        set_write_error(output);
    if (close(output->descriptor) != 0) set_write_error(output);
    if (should_commit(output) && rename(temp_file->path, output->final_path) != 0)
        set_write_error(output);
    if (msti_has_error(output->error)) msti_remove_temp_file(temp_file);
    set_exists(temp_file, false);
    return !msti_has_error(output->error);
}

void msti_remove_temp_file(msti_temp_file *temp_file) {
    if (__atomic_load_n(&temp_file->exists, __ATOMIC_SEQ_CST)) unlink(temp_file->path);
}
