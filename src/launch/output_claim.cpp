#include "launch/output_claim.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <vector>

#include "archive/journal.h"
#include "base/error.h"
#include "otf2/placing.h"

namespace waitscope::launch {
namespace {

namespace fs = std::filesystem;

constexpr const char* owner_name = "owner";    // The job's id, or a word that no job has.
constexpr const char* ended_name = "ended";    // A byte for each rank whose command has ended.
constexpr const char* joined_name = "joined";  // A byte at the place of each rank that has begun.

bool holds_archive(const Path& directory) {
    std::error_code ignored;
    return fs::exists(otf2::archive_in(directory).anchor, ignored);
}

// The archive's other names may be the user's own files, which --force does not cover.
void require_free_names(const archive::RecordingFolder& folder) {
    const otf2::ArchivePaths archive = otf2::archive_in(folder.directory());
    const bool is_ours = folder.exists() || holds_archive(folder.directory());
    if (const std::optional<Path> file = otf2::file_in_the_way(archive, is_ours)) {
        throw Error(fmt::format("cannot record into {}: {} is in the way",
                                folder.directory().string(), file->string()));
    }
}

// Removes only files that a recording makes. The lock stays, since other ranks wait on it.
void remove_earlier(const archive::RecordingFolder& folder) {
    otf2::remove_archive(otf2::archive_in(folder.directory()));
    for (const Path& file : entries_of(folder.path())) {
        if (file.filename() != "lock") {
            fs::remove_all(file);
        }
    }
}

// MPICH's launcher gives its jobs no id. But a rank that has been here before is of an earlier one.
bool is_of_job(const archive::RecordingFolder& folder, const File& owner, const Job& job) {
    uint8_t has_joined = 0;
    if (const auto joined = File::open_if_present(folder.path() / joined_name, O_RDONLY)) {
        joined->read_at(job.rank, {&has_joined, 1});
    }
    return has_joined == 0 && owner.read_all() == job.id;
}

void note_joining(const archive::RecordingFolder& folder, const Job& job) {
    const Path path = folder.path() / joined_name;
    const File joined(path, O_WRONLY | O_CREAT);
    if (::pwrite(joined.descriptor(), ".", 1, job.rank) != 1) {
        throw_file_error("write", path, errno);
    }
}

// 0 if no rank has started MPI.
uint32_t size_that_mpi_gave(const archive::RecordingFolder& folder) {
    for (const archive::Journal& journal : archive::read_journals(folder.path())) {
        if (journal.rank) {
            return journal.rank->size;
        }
    }
    return 0;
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
    if (!owner || !job_ || !is_of_job(folder_, *owner, *job_)) {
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
    if (job_) {
        note_joining(folder_, *job_);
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
    if (job_->size && ended.size() >= *job_->size) {
        return Release::Last;
    }
    if (folder_.is_live()) {
        return Release::OthersAtWork;
    }
    const bool is_last = !job_->size && ended.size() == size_that_mpi_gave(folder_);
    return is_last ? Release::Last : Release::OthersUnseen;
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
