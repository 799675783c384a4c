#include "formats/import/import.h"

#include <fmt/core.h>

#include "archive/recording_folder.h"
#include "base/error.h"
#include "base/folder_lock.h"
#include "base/text.h"
#include "cli/common.h"
#include "otf2/placing.h"

namespace waitscope::cli {
namespace {

namespace fs = std::filesystem;

class Import final : public Subcommand {
public:
    Import()
        : Subcommand("import",
                     "Make an OTF2 archive of VampirTrace's, Nsight's, PyTorch's or AMD's traces") {
    }

    void declare(Arguments& arguments) override {
        arguments.operands("FILE", files_, 1,
                           "An .otf file; JSON, gzipped or not; a database; or their folder");
        arguments.required_path("-o,--output", "DIR", directory_, "Write DIR/traces.otf2");
        arguments.flag("--force", force_, "Replace an earlier archive in DIR");
    }

    int run() override {
        const otf2::ArchivePaths archive = otf2::archive_in(directory_);
        {
            const FolderLock lock(directory_);
            require_room(archive);
        }
        const bool is_new = fs::create_directories(directory_);
        try {
            report(write(archive), archive);
        } catch (const std::exception&) {
            std::error_code ignored;
            fs::remove(is_new ? directory_ : "", ignored);
            throw;
        }
        return done;
    }

private:
    void require_room(const otf2::ArchivePaths& archive) const {
        if (archive::RecordingFolder(directory_).exists()) {
            throw Error(directory_ + " holds an unfinished recording; choose another folder");
        }
        if (fs::exists(archive.anchor) && !force_) {
            throw Error(directory_ +
                        " holds a trace; choose another folder, or replace it with --force");
        }
        if (const auto file = otf2::file_in_the_way(archive, fs::exists(archive.anchor))) {
            throw Error(
                fmt::format("cannot import into {}: {} is in the way", directory_, file->string()));
        }
    }

    formats::Imported write(const otf2::ArchivePaths& archive) const {
        const TemporaryFolder staging(directory_);
        formats::Imported imported =
            formats::import_traces({files_.begin(), files_.end()}, staging.path());
        const FolderLock lock(directory_);
        require_room(archive);
        otf2::remove_archive(archive);
        otf2::move_archive(otf2::archive_in(staging.path()), archive);
        return imported;
    }

    static void report(const formats::Imported& imported, const otf2::ArchivePaths& archive) {
        constexpr uint64_t second = 1'000'000'000;
        print(fmt::format("{}: {}, {} on the host, {} in {}.{:09} s, {} {}\n",
                          printable(archive.anchor.string()), counted(imported.processes, "rank"),
                          counted(imported.calls, "call"), counted(imported.kernels, "kernel"),
                          imported.kernel_nanoseconds / second,
                          imported.kernel_nanoseconds % second, with_separators(imported.copies),
                          imported.copies == 1 ? "copy" : "copies"));
        for (const std::string& note : imported.notes) {
            tell("warning: " + note);
        }
        for (const trace::Problem& problem : imported.problems) {
            tell("warning: " + problem.message());
        }
    }

    std::vector<std::string> files_;
    std::string directory_;
    bool force_ = false;
};

}  // namespace

std::unique_ptr<Subcommand> make_import() {
    return std::make_unique<Import>();
}

}  // namespace waitscope::cli
