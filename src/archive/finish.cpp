#include "archive/finish.h"

#include <fmt/core.h>

#include <cstdlib>

#include "archive/unify.h"
#include "base/error.h"
#include "otf2/placing.h"

namespace waitscope::archive {
namespace {

namespace fs = std::filesystem;

void make_archive(const RecordingFolder& folder, const otf2::ArchivePaths& archive) {
    const std::vector<Journal> journals = read_journals(folder.path());
    if (journals.empty()) {
        return;
    }
    ::unsetenv("DEBUGINFOD_URLS");  // Or libdw would ask the network for debug files.
    const Path staging = folder.path() / "staging";
    fs::remove_all(staging);
    fs::create_directory(archive.folder());
    unify(journals, {folder.failures(), folder.notes()}, archive, staging);
    otf2::move_archive(otf2::archive_in(staging), archive);
}

}  // namespace

Finished finish(const RecordingFolder& folder) {
    const otf2::ArchivePaths archive = otf2::archive_in(folder.directory());
    Finished finished;
    if (std::optional<File> lock = folder.lock()) {
        if (folder.is_live()) {
            throw Error(fmt::format("{} is still being recorded; try again when its run has ended",
                                    folder.directory().string()));
        }
        finished.notes = folder.notes();
        if (!fs::exists(archive.anchor)) {
            make_archive(folder, archive);
        }
        // NFS keeps an open file, and so its folder; the second try finds it closed.
        std::error_code ignored;
        fs::remove_all(folder.path(), ignored);
        lock.reset();
        fs::remove_all(folder.path(), ignored);
    }
    finished.has_archive = fs::exists(archive.anchor);
    return finished;
}

bool finish_if_needed(const Path& trace) {
    std::error_code ignored;
    const bool names_anchor = trace == otf2::archive_in(trace.parent_path()).anchor;
    const RecordingFolder folder(names_anchor ? trace.parent_path() : trace);
    if (!folder.exists() || fs::exists(otf2::archive_in(folder.directory()).anchor, ignored)) {
        return false;
    }
    if (!finish(folder).has_archive) {
        throw Error(fmt::format("{} is from a run in which nothing was recorded", trace.string()));
    }
    return true;
}

}  // namespace waitscope::archive
