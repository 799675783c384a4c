#include "otf2/placing.h"

#include <vector>

namespace waitscope::otf2 {
namespace {

namespace fs = std::filesystem;

bool is_location_file(const Path& file) {
    return (file.extension() == ".evt" || file.extension() == ".def") &&
           file.stem().string().find_first_not_of("0123456789") == std::string::npos;
}

}  // namespace

void move_archive(const ArchivePaths& staged, const ArchivePaths& archive) {
    fs::create_directory(archive.folder());
    for (const Path& file : entries_of(staged.folder())) {
        fs::rename(file, archive.folder() / file.filename());
    }
    fs::rename(staged.global_definitions(), archive.global_definitions());
    if (fs::exists(staged.markers())) {
        fs::rename(staged.markers(), archive.markers());
    }
    fs::rename(staged.anchor, archive.anchor);
}

void remove_archive(const ArchivePaths& archive) {
    fs::remove(archive.anchor);
    fs::remove(archive.global_definitions());
    fs::remove(archive.markers());
    for (const Path& file : entries_of(archive.folder())) {
        if (is_location_file(file)) {
            fs::remove(file);
        }
    }
    std::error_code ignored;
    if (fs::is_directory(archive.folder(), ignored)) {
        fs::remove(archive.folder(), ignored);
    }
}

std::optional<Path> file_in_the_way(const ArchivePaths& archive, bool may_be_ours) {
    std::error_code ignored;
    for (const Path& path : {archive.folder(), archive.global_definitions(), archive.markers()}) {
        const fs::file_status status = fs::symlink_status(path, ignored);
        if (fs::exists(status) && (!may_be_ours || fs::is_symlink(status))) {
            return path;
        }
    }
    return std::nullopt;
}

}  // namespace waitscope::otf2
