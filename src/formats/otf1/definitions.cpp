#include "formats/otf1/definitions.h"

#include <fcntl.h>
#include <fmt/core.h>

#include "base/error.h"
#include "base/text.h"

namespace waitscope::formats::otf1 {
namespace {

// VampirTrace makes a group for each host, which has no mark but its name.
bool may_be_host(std::string_view group) {
    return !is_any(group, {"All", "__ALL__", ""}) && !starts_with_any(group, {"MPI_", "GPU_"}) &&
           !contains(group, " ");
}

}  // namespace

Definitions::Definitions(const Path& master, trace::Problems& problems) {
    const std::vector<Token> streams = read_master(master);
    const auto read = [&](const Path& file) {
        for_each_line(file, problems, [&](std::string_view line) { add(Record(line)); });
    };
    const std::optional<Path> global = file_of_stream(master, 0, "def");
    if (!global) {
        throw Error(
            fmt::format("{} lacks its definitions: there is no {}.0.def or {}.0.def.z beside it",
                        master.string(), master.stem().string(), master.stem().string()));
    }
    read(*global);
    for (const Token stream : streams) {
        if (const std::optional<Path> local = file_of_stream(master, stream, "def")) {
            read(*local);
        }
        if (const std::optional<Path> events = file_of_stream(master, stream, "events")) {
            event_files.push_back(*events);
        } else {
            problems.add(trace::ProblemKind::MissingLocation,
                         fmt::format("there is no {}.{:x}.events or .events.z",
                                     master.stem().string(), stream));
        }
    }
    for (const auto& [token, process] : processes) {
        if (!process.has_stream) {
            problems.add(
                trace::ProblemKind::MissingLocation,
                fmt::format("{} lists no file for {}", master.filename().string(), process.name));
        }
    }
    number_processes();
    find_hosts();
}

std::vector<uint32_t> Definitions::thread_counts() const {
    std::vector<uint32_t> counts;
    counts.reserve(ranks.size());
    for (const Rank& rank : ranks) {
        counts.push_back(static_cast<uint32_t>(rank.threads.size()));
    }
    return counts;
}

// Each line has a stream and its processes. Returns the streams.
std::vector<Token> Definitions::read_master(const Path& master) {
    std::vector<Token> streams;
    for (const std::string& line : lines_of(File(master, O_RDONLY).read_all())) {
        const size_t colon = line.find(':');
        const std::optional<Token> stream = hex_number(std::string_view(line).substr(0, colon));
        if (stream && colon != std::string::npos) {
            streams.push_back(*stream);
            for (const Token process : hex_numbers(std::string_view(line).substr(colon + 1))) {
                processes[process].has_stream = true;
            }
        } else if (line.find_first_not_of(" \r") != std::string::npos) {
            throw Error(fmt::format("{} is damaged: \"{}\" names no stream", master.string(),
                                    line.substr(0, 40)));
        }
    }
    return streams;
}

void Definitions::add(const Record& record) {
    const std::string_view kind = record.kind();
    const Token token = record.subject();
    const std::string name(record.text("NM"));
    if (kind == "DTR" && token != 0) {
        ticks_per_second = token;
    } else if (kind == "DP") {
        processes[token].name = name;
        processes[token].parent = record.number("PT");
    } else if (kind == "DPG") {
        process_groups[token] = {name, hex_numbers(record.text("M"))};
    } else if (kind == "DF") {
        functions[token] = {name, record.number("G"), record.number("X")};
    } else if (kind == "DFG") {
        function_groups[token] = name;
    } else if (kind == "DCO") {
        collectives[token] = name;
    } else if (kind == "DS") {
        source_lines[token] = {record.number("F"), static_cast<uint32_t>(record.number("LN"))};
    } else if (kind == "DSF") {
        source_files[token] = name;
    } else if (kind == "DCNT") {
        counters[token] = {name, std::string(record.text("U")), record.number("P")};
    }
}

// A thread's parent may be another thread. Parents have the smaller tokens, which also rules out
// circles.
void Definitions::number_processes() {
    for (auto& [token, process] : processes) {
        const auto parent =
            process.parent < token ? processes.find(process.parent) : processes.end();
        if (parent == processes.end()) {
            process.rank = static_cast<uint32_t>(ranks.size());
            ranks.emplace_back();
        } else {
            process.rank = parent->second.rank;
        }
        if (parent != processes.end() && process.name.starts_with("CUDA")) {
            process.kind = Process::Kind::GpuStream;
        } else {
            process.thread = static_cast<uint32_t>(ranks[process.rank].threads.size());
            ranks[process.rank].threads.push_back(token);
        }
    }
}

// Hosts come before the communicators that the program has named.
void Definitions::find_hosts() {
    for (const auto& [token, group] : process_groups) {
        for (const Token member : group.members) {
            const auto process = processes.find(member);
            if (process != processes.end() && may_be_host(group.name) &&
                ranks[process->second.rank].host == trace::unknown_host) {
                ranks[process->second.rank].host = group.name;
            }
        }
    }
}

}  // namespace waitscope::formats::otf1
