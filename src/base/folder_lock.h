#pragma once

#include "base/file.h"

namespace waitscope {

// Makes processes take turns at changing a folder, as when each of a launcher's ranks runs the same
// command. It does nothing where the folder cannot be locked.
class FolderLock {
public:
    explicit FolderLock(const Path& folder);
    FolderLock(const FolderLock&) = delete;
    FolderLock& operator=(const FolderLock&) = delete;
    ~FolderLock();

private:
    int descriptor_;
};

}  // namespace waitscope
