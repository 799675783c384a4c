#pragma once

#include "base/file.h"

namespace waitscope {

// A new folder that is removed, with all in it, with the object or at a fatal signal.
class TemporaryFolder {
public:
    // In $TMPDIR.
    TemporaryFolder();
    explicit TemporaryFolder(const Path& parent);
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;

    const Path& path() const { return path_; }

private:
    TemporaryPath folder_;
    Path path_;
};

// Of this process or another, which may have been killed.
bool is_temporary_folder(const Path& path);

// An empty file in `folder` that has no name, so that not even a kill leaves it behind.
File nameless_file(const Path& folder);

// $TMPDIR, or /tmp.
Path temporary_root();

}  // namespace waitscope
