#include "launch/output_claim.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <vector>

#include "base/error.h"
#include "otf2/anchor.h"

namespace waitscope::launch {
namespace {

namespace fs = std::filesystem;

constexpr const char* owner_name = "owner";  // The job's id, or a word that no job has.
constexpr const char* ended_name = "ended";  // A byte for each rank whose command has ended.

bool holds_archive(const Path& directory) {
    std::error_code ignored;
    return fs::exists(otf2::archive_in(directory).anchor, ignored);
}

// The archive's other names may be the user's own files, which --force does not cover.
void require_free_names(const archive::RecordingFolder& folder) {
    const otf2::ArchivePaths archive = otf2::archive_in(folder.directory());
    const bool is_ours = folder.exists() || holds_archive(folder.directory());
    std::error_code ignored;
    for (const Path& path : {archive.folder(), archive.global_definitions(), archive.markers()}) {
        const fs::file_status status = fs::symlink_status(path, ignored);
        if (fs::exists(status) && (!is_ours || fs::is_symlink(status))) {
            throw Error(fmt::format("cannot record into {}: {} is in the way",
                                    folder.directory().string(), path.string()));
        }
    }
}

bool is_location_file(const Path& file) {
    return (file.extension() == ".evt" || file.extension() == ".def") &&
           file.stem().string().find_first_not_of("0123456789") == std::string::npos;
}

std::vector<Path> entries_of(const Path& folder) {
    std::error_code ignored;
    return {fs::directory_iterator(folder, ignored), {}};
}

// Removes only files that a recording makes. The lock stays, since other ranks wait on it.
void remove_earlier(const archive::RecordingFolder& folder) {
    const otf2::ArchivePaths archive = otf2::archive_in(folder.directory());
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
    for (const Path& file : entries_of(folder.path())) {
        if (file.filename() != "lock") {
            fs::remove_all(file);
        }
    }
}

bool make_directory(const Path& path, const Path& shown) {
    std::error_code error;
    const bool made = fs::create_directories(path, error);
    if (error) {
        throw_file_error("record into", shown, error.value() == EEXIST ? ENOTDIR : error.value());
    }
    return made;
}

}  // namespace

OutputClaim::OutputClaim(const Path& directory, const std::optional<Job>& job)
    : folder_(directory), job_(job) {}

bool OutputClaim::try_claim(bool force) {
    const Path& directory = folder_.directory();
    if (!force && holds_archive(directory) && !folder_.exists()) {
        return false;
    }
    require_free_names(folder_);
    made_directory_ = make_directory(directory, directory);
    make_directory(folder_.path(), directory);
    const std::optional<File> lock = folder_.lock();
    if (!lock) {
        return false;
    }
    const std::optional<File> owner = File::open_if_present(folder_.path() / owner_name, O_RDONLY);
    if (!owner || !job_ || owner->read_all() != job_->id) {
        if (owner || holds_archive(directory)) {
            if (!force) {
                return false;
            }
            if (folder_.is_live()) {
                throw Error(
                    fmt::format("{} is being recorded into by another run", directory.string()));
            }
            remove_earlier(folder_);
        }
        File(folder_.path() / owner_name, O_WRONLY | O_CREAT).write(job_ ? job_->id : "alone");
    }
    running_ = folder_.mark_as_running();
    return true;
}

OutputClaim OutputClaim::named(const Path& directory, bool force, const std::optional<Job>& job) {
    OutputClaim claim(directory, job);
    if (!claim.try_claim(force)) {
        throw Error(
            fmt::format("{} already holds a recording; choose another folder, or replace "
                        "it with --force",
                        directory.string()));
    }
    return claim;
}

OutputClaim OutputClaim::fresh(const std::string& program, const std::optional<Job>& job) {
    for (uint32_t number = 1;; ++number) {
        OutputClaim claim(fmt::format("waitscope-{}-{}", program, number), job);
        std::error_code ignored;
        const Path& directory = claim.folder_.directory();
        // Another rank of the job may be making it just now. It starts out empty.
        const bool is_free = !fs::exists(directory, ignored) ||
                             (job && ::access(directory.c_str(), W_OK) == 0 &&
                              (fs::is_empty(directory, ignored) || claim.folder_.exists()));
        if (is_free && claim.try_claim(false)) {
            claim.made_directory_ = true;
            return claim;
        }
    }
}

OutputClaim::Release OutputClaim::release() {
    const std::optional<File> lock = folder_.lock();
    running_.reset();
    if (!lock) {
        return Release::Vanished;
    }
    if (!job_) {
        return Release::Last;
    }
    const File ended(folder_.path() / ended_name, O_WRONLY | O_CREAT | O_APPEND);
    ended.write(".");
    if (ended.size() >= job_->size) {
        return Release::Last;
    }
    return folder_.is_live() ? Release::OthersAtWork : Release::OthersUnseen;
}

void OutputClaim::withdraw() const {
    std::error_code ignored;
    if (!job_) {
        fs::remove_all(folder_.path(), ignored);
    }
    if (made_directory_) {
        fs::remove(folder_.directory(), ignored);
    }
}

}  // namespace waitscope::launch
