#pragma once

#include <map>

#include "formats/otf1/record_file.h"
#include "trace/definitions.h"

namespace waitscope::formats::otf1 {

// OTF calls threads and GPU streams processes too.
struct Process {
    enum class Kind : uint8_t { Thread, GpuStream };

    std::string name;
    Token parent = 0;
    bool has_stream = false;  // In the master file.
    Kind kind = Kind::Thread;
    uint32_t rank = 0;
    uint32_t thread = 0;  // Of a thread, within its rank.
};

struct Rank {
    std::string host = trace::unknown_host;
    std::vector<Token> threads{};
};

struct ProcessGroup {
    std::string name;
    std::vector<Token> members;
};

struct Function {
    std::string name;
    Token group = 0;
    Token source_line = 0;
};

struct SourceLine {
    Token file;
    uint32_t line;
};

struct CounterDefinition {
    std::string name;
    std::string unit;
    uint64_t properties;
};

// What the master file and the definition files say.
struct Definitions {
    Definitions(const Path& master, trace::Problems& problems);

    std::vector<uint32_t> thread_counts() const;  // By rank.

    std::vector<Path> event_files;
    uint64_t ticks_per_second = 1'000'000;
    std::vector<Rank> ranks;
    std::map<Token, Process> processes;
    std::map<Token, ProcessGroup> process_groups;
    std::map<Token, Function> functions;
    std::map<Token, std::string> function_groups;
    std::map<Token, std::string> collectives;
    std::map<Token, SourceLine> source_lines;
    std::map<Token, std::string> source_files;
    std::map<Token, CounterDefinition> counters;

private:
    std::vector<Token> read_master(const Path& master);
    void add(const Record& record);
    void number_processes();
    void find_hosts();
};

}  // namespace waitscope::formats::otf1
