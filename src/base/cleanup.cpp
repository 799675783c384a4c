#include "base/cleanup.h"

#include <dirent.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <string_view>

namespace waitscope {
namespace {

// A signal handler has no other way to these than through globals.
std::atomic_flag is_list_locked;
std::list<std::string> temporaries;

// A handler cannot wait for its own thread, so signals are blocked while the lock is held.
class ListLock {
public:
    ListLock() {
        sigset_t all;
        sigfillset(&all);
        ::pthread_sigmask(SIG_BLOCK, &all, &mask_);
        while (is_list_locked.test_and_set()) {
            ::sched_yield();
        }
    }
    ListLock(const ListLock&) = delete;
    ListLock& operator=(const ListLock&) = delete;
    ~ListLock() {
        is_list_locked.clear();
        ::pthread_sigmask(SIG_SETMASK, &mask_, nullptr);
    }

private:
    sigset_t mask_{};
};

bool remove_entry(int parent, const char* name);

// std::filesystem allocates, which a signal handler may not.
void empty_folder(int folder) {
    alignas(dirent64) char buffer[4096];
    for (long size = 0; (size = ::syscall(SYS_getdents64, folder, buffer, sizeof(buffer))) > 0;) {
        for (long offset = 0; offset < size;) {
            const auto* entry = reinterpret_cast<const dirent64*>(buffer + offset);
            if (const std::string_view name = entry->d_name; name != "." && name != "..") {
                remove_entry(folder, entry->d_name);
            }
            offset += entry->d_reclen;
        }
    }
}

// Returns whether it is gone.
bool remove_entry(int parent, const char* name) {
    if (::unlinkat(parent, name, 0) == 0 || errno == ENOENT) {
        return true;
    }
    if (const int folder = ::openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
        folder >= 0) {
        empty_folder(folder);
        ::close(folder);
    }
    return ::unlinkat(parent, name, AT_REMOVEDIR) == 0;
}

// Other threads may still be adding files.
void remove_insistently(const std::string& path) {
    constexpr int most_attempts = 100;
    for (int attempt = 0; attempt < most_attempts && !remove_entry(AT_FDCWD, path.c_str());) {
        ++attempt;
    }
}

void clean_up_and_end(int signal) {
    remove_temporaries_for_good();
    std::signal(signal, SIG_DFL);
    std::raise(signal);  // It takes effect as the handler returns.
}

// A signal that waitscope was started to ignore, as by nohup, stays ignored.
void handle_unless_ignored(int signal, void (*handler)(int)) {
    struct sigaction action {};
    if (::sigaction(signal, nullptr, &action) == 0 && action.sa_handler == SIG_DFL) {
        action.sa_handler = handler;
        action.sa_flags = SA_RESTART;
        sigfillset(&action.sa_mask);
        ::sigaction(signal, &action, nullptr);
    }
}

}  // namespace

void clean_up_on_signals() {
    for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) {
        handle_unless_ignored(signal, clean_up_and_end);
    }
    // The command that is recorded would inherit SIG_IGN, but does not inherit a handler.
    handle_unless_ignored(SIGXFSZ, [](int /*signal*/) {});
}

void remove_temporaries_for_good() {
    sigset_t all;
    sigfillset(&all);
    ::pthread_sigmask(SIG_BLOCK, &all, nullptr);
    while (is_list_locked.test_and_set()) {
        ::sched_yield();
    }
    for (const std::string& path : temporaries) {
        remove_insistently(path);
    }
}

TemporaryPath::TemporaryPath(std::string path, const std::function<int(char*)>& create)
    : unlisted_{std::move(path)}, entry_(unlisted_.begin()) {
    const ListLock lock;
    error_ = create(entry_->data());
    if (error_ == 0) {
        temporaries.splice(temporaries.end(), unlisted_);
    }
}

TemporaryPath::~TemporaryPath() {
    if (error_ == 0) {
        remove_insistently(*entry_);
        const ListLock lock;
        unlisted_.splice(unlisted_.end(), temporaries, entry_);
    }
}

}  // namespace waitscope
