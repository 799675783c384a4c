#pragma once

#include <functional>
#include <list>
#include <string>

// Temporary files and folders that must not outlive the process, even if a signal ends it.
namespace waitscope {

// Has SIGINT, SIGTERM, SIGHUP and SIGPIPE remove them before they end the process. Also turns a
// file-size limit from a fatal signal into a failed write. Child processes inherit none of this.
void clean_up_on_signals();

// For a process that is about to end without unwinding. It is safe in a signal handler. From then
// on, threads that make or remove such a path wait for that end.
void remove_temporaries_for_good();

// Owns one of them, and removes it with all that is in it.
class TemporaryPath {
public:
    // create(path) makes it, and may change the path's letters. It returns 0 or an errno, which
    // `error` then gives, and must not allocate.
    TemporaryPath(std::string path, const std::function<int(char*)>& create);
    TemporaryPath(const TemporaryPath&) = delete;
    TemporaryPath& operator=(const TemporaryPath&) = delete;
    ~TemporaryPath();

    int error() const { return error_; }
    const std::string& path() const { return *entry_; }

private:
    std::list<std::string> unlisted_;  // Holds the entry while the process's list does not.
    std::list<std::string>::iterator entry_;
    int error_ = 0;
};

}  // namespace waitscope
