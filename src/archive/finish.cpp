#include "archive/finish.h"

#include <fmt/core.h>

#include <cstdlib>

#include "archive/families.h"
#include "archive/parallel.h"
#include "archive/signs_of_life.h"
#include "archive/unify.h"
#include "base/error.h"
#include "otf2/placing.h"

namespace waitscope::archive {
namespace {

namespace fs = std::filesystem;

void make_archive(const RecordingFolder& folder, const otf2::ArchivePaths& archive) {
    std::vector<Journal> journals = choose_processes(read_journals(folder.path()));
    if (journals.empty()) {
        return;
    }
    read_last_signs(journals);
    const Path staging = folder.path() / "staging";
    fs::remove_all(staging);
    fs::create_directory(archive.folder());
    unify(journals, {folder.failures(), folder.notes()}, archive, staging);
    otf2::move_archive(otf2::archive_in(staging), archive);
}

// Removes the journals and the threads' files. The lock, which has no extension, stays.
void remove_recorded_files(const RecordingFolder& folder) {
    const std::vector<Path> files = entries_of(folder.path());
    for_each_index(files.size(), [&](size_t index) {
        if (std::error_code ignored; files[index].has_extension()) {
            fs::remove(files[index], ignored);
        }
    });
}

}  // namespace

void stay_offline() {
    ::unsetenv("DEBUGINFOD_URLS");
}

Finished finish(const RecordingFolder& folder, uint32_t threads) {
    stay_offline();
    const otf2::ArchivePaths archive = otf2::archive_in(folder.directory());
    Finished finished;
    if (std::optional<File> lock = folder.lock()) {
        if (folder.is_live()) {
            throw Error(fmt::format(
                "{0} is still being recorded; `waitscope status {0}` says what it is doing, and "
                "`analyze --live` and `view --live` take what it has so far",
                folder.directory().string()));
        }
        finished.notes = folder.notes();
        run_on_threads(threads, [&] {
            if (!fs::exists(archive.anchor)) {
                make_archive(folder, archive);
            }
            remove_recorded_files(folder);
        });
        // NFS keeps an open file, and so its folder; the second try finds it closed.
        std::error_code ignored;
        fs::remove_all(folder.path(), ignored);
        lock.reset();
        fs::remove_all(folder.path(), ignored);
    }
    finished.has_archive = fs::exists(archive.anchor);
    return finished;
}

std::optional<RecordingFolder> unfinished_recording_at(const Path& trace) {
    std::error_code ignored;
    const bool names_anchor = trace == otf2::archive_in(trace.parent_path()).anchor;
    const RecordingFolder folder(names_anchor ? trace.parent_path() : trace);
    if (!folder.exists() || fs::exists(otf2::archive_in(folder.directory()).anchor, ignored)) {
        return std::nullopt;
    }
    return folder;
}

bool finish_if_needed(const Path& trace) {
    const std::optional<RecordingFolder> folder = unfinished_recording_at(trace);
    if (!folder) {
        return false;
    }
    if (!finish(*folder).has_archive) {
        throw Error(fmt::format("{} is from a run in which nothing was recorded", trace.string()));
    }
    return true;
}

}  // namespace waitscope::archive
