#include <fmt/core.h>

#include "base/error.h"
#include "base/folder_lock.h"
#include "base/text.h"
#include "cli/common.h"
#include "cli/export_tables.h"
#include "cli/output_checks.h"
#include "cli/values.h"
#include "formats/ctf/ctf.h"
#include "formats/perfetto/perfetto.h"

namespace waitscope::cli {
namespace {

namespace fs = std::filesystem;

// A browser gives Perfetto about 2 GB, and a trace this compact grows some sixteen times in it.
constexpr uint64_t largest_for_a_browser = 120'000'000;

// It is as long as a browser can take, if events are as dense there as elsewhere.
std::string window_around_the_worst(const formats::Scene& scene, uint64_t size) {
    const analysis::Result& result = scene.result();
    const auto worst = result.findings.empty()
                           ? std::nullopt
                           : formats::longest_wait(scene, result.findings.front());
    const auto length =
        static_cast<double>(std::min(scene.cut().to, scene.length()) - scene.cut().from) *
        static_cast<double>(largest_for_a_browser) / static_cast<double>(size) / 2;
    const double middle = worst ? static_cast<double>(worst->end) : 0;
    const double from = std::max(0.0, middle - length / 2);
    return fmt::format("{} --window {:.6f}:{:.6f}", worst ? "around the worst finding, try" : "try",
                       from / 1e9, (from + length) / 1e9);
}

enum class Target : uint8_t { None, Perfetto, Ctf, Sqlite, Parquet };

class Export final : public Subcommand {
public:
    Export() : Subcommand("export", "Write a trace for Perfetto or Trace Compass, or its tables") {}

    void declare(Arguments& arguments) override {
        arguments.operands("TRACE", traces_, 1,
                           "An OTF2 anchor file or its folder, or what import takes");
        arguments.choice("--to", target_,
                         {{"perfetto", Target::Perfetto},
                          {"ctf", Target::Ctf},
                          {"sqlite", Target::Sqlite},
                          {"parquet", Target::Parquet}},
                         "The format");
        arguments.required_path("-o,--output", "PATH", output_,
                                "A file, or a folder for CTF and Parquet");
        declare_window(arguments, window_);
        arguments.parsed("--ranks", "LIST", "Keep only these ranks, like 0,4-7",
                         [&](const std::string& text) { return parse_ranks(text, cut_.ranks); });
        memory_.declare(arguments);
    }

    int run() override {
        if (target_ == Target::None) {
            throw WrongCall("export needs --to perfetto, ctf, sqlite or parquet");
        }
        if (target_ >= Target::Sqlite) {
            export_tables();
            return done;
        }
        if (window_) {
            cut_.from = std::llround(window_->from * 1e9);
            cut_.to = std::isinf(window_->to) ? INT64_MAX : std::llround(window_->to * 1e9);
        }
        if (target_ == Target::Perfetto) {
            require_spared(traces_, output_);
            OutputFile file(output_);
            with_scene([&](const formats::Scene& scene) { write_perfetto(scene, file); });
            return done;
        }
        const Path folder = (true_path(output_) / "").parent_path();
        require_room_for_ctf(folder);
        const TemporaryFolder staging(fs::exists(folder) ? folder : folder.parent_path());
        memory_.remove_on_stop(staging.path());
        with_scene(
            [&](const formats::Scene& scene) { write_ctf(scene, staging.path() / "new", folder); });
        return done;
    }

private:
    void export_tables() {
        if (!cut_.ranks.empty()) {
            throw WrongCall(
                "--ranks is for Perfetto and CTF; the tables have a column to choose ranks by");
        }
        (target_ == Target::Sqlite ? export_to_sqlite : export_to_parquet)(
            traces_, output_, {.window = window_}, memory_);
    }

    void require_room_for_ctf(const Path& folder) const {
        const FolderLock lock(folder.parent_path());
        if (output_ == "-" || (fs::exists(folder) &&
                               !(fs::is_directory(folder) && formats::holds_only_ctf(folder)))) {
            throw Error(fmt::format("cannot export to {}: CTF needs a folder of its own", output_));
        }
    }

    template <class Write>
    void with_scene(Write&& write) {
        memory_.start();
        const OpenTrace trace({traces_.begin(), traces_.end()});
        require_ranks(cut_.ranks, (*trace).definitions().processes.size());
        const auto analysis = analyze_trace(trace, {.keeps_timeline = true}, memory_);
        const formats::Scene scene(*analysis, cut_);
        if (cut_.from > scene.length()) {
            throw WrongCall(fmt::format("--window begins after the trace's end, at {:.6f} s",
                                        static_cast<double>(scene.length()) / 1e9));
        }
        write(scene);
        warn_of_problems(scene.result());
    }

    static void write_perfetto(const formats::Scene& scene, OutputFile& file) {
        const uint64_t size = formats::write_perfetto(scene, file);
        file.commit();
        if (size > largest_for_a_browser) {
            tell(fmt::format(
                "warning: {} MB of events are too many for Perfetto in a browser; {}, or --ranks",
                size / 1'000'000, window_around_the_worst(scene, size)));
        }
    }

    // The folder itself stays: it may be a shell's, or a mount point. Without metadata it is no
    // trace.
    static void replace_files(const Path& staged, const Path& folder) {
        fs::remove(folder / "metadata");
        for (const Path& file : entries_of(folder)) {
            if (!fs::is_directory(file)) {
                fs::remove(file);
            }
        }
        for (const Path& file : entries_of(staged)) {
            if (file.filename() != "metadata") {
                fs::rename(file, folder / file.filename());
            }
        }
        fs::rename(staged / "metadata", folder / "metadata");
    }

    static void write_ctf(const formats::Scene& scene, const Path& staged, const Path& folder) {
        fs::create_directory(staged);
        const uint64_t dropped = formats::write_ctf(scene, staged);
        if (const FolderLock lock(folder.parent_path()); fs::exists(folder)) {
            replace_files(staged, folder);
        } else {
            fs::rename(staged, folder);
        }
        if (dropped > 0) {
            tell(fmt::format("warning: {} left out, since Trace Compass would find no send",
                             counted(dropped, "receive")));
        }
    }

    std::vector<std::string> traces_;
    Target target_ = Target::None;
    std::optional<analysis::Window> window_;
    std::string output_;
    formats::Cut cut_;
    MemoryGuard memory_;
};

}  // namespace

std::unique_ptr<Subcommand> make_export() {
    return std::make_unique<Export>();
}

}  // namespace waitscope::cli
