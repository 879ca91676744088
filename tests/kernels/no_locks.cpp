// Preloaded, it makes every lock on a file fail with LOCK_ERRNO, as a cluster's file system may.
#include <cerrno>
#include <cstdarg>
#include <cstdlib>
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

static int refuse() {
    errno = atoi(getenv("LOCK_ERRNO"));
    return -1;
}

static int control(int file, int command, va_list rest) {
    bool locks = command == F_SETLK || command == F_SETLKW || command == F_GETLK ||
                 command == F_OFD_SETLK || command == F_OFD_SETLKW || command == F_OFD_GETLK;
    return locks ? refuse() : syscall(SYS_fcntl, file, command, va_arg(rest, void*));
}

#define REPLACE(name)                                  \
    extern "C" int name(int file, int command, ...) {  \
        va_list rest;                                  \
        va_start(rest, command);                       \
        int result = control(file, command, rest);     \
        va_end(rest);                                  \
        return result;                                 \
    }

REPLACE(fcntl)
REPLACE(fcntl64)
extern "C" int flock(int, int) { return refuse(); }
