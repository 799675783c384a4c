// The file has an object for each process. Its records name their operations, kernels and devices
// by numbers, and a record's internal correlation id links a launch to its work.

#include "formats/rocprofv3/rocprofv3.h"

#include <fmt/core.h>
#include <simdjson.h>

#include <deque>
#include <map>

#include "base/text.h"
#include "formats/import/json_stream.h"

namespace waitscope::formats {
namespace {

using Element = simdjson::dom::element;

// These two give 0 or empty text for what is missing. `pointer` is like "/agent_id/handle".
int64_t number_at(Element object, std::string_view pointer) {
    int64_t number = 0;
    return object.at_pointer(pointer).get(number) == simdjson::SUCCESS ? number : 0;
}

std::string_view text_at(Element object, std::string_view pointer) {
    std::string_view text;
    return object.at_pointer(pointer).get(text) == simdjson::SUCCESS ? text : "";
}

// What one process's records refer to.
struct Names {
    std::string_view operation_of(Element record) const {
        const auto domain = static_cast<size_t>(number_at(record, "/kind"));
        const auto operation = static_cast<size_t>(number_at(record, "/operation"));
        const bool is_known = domain < domains.size() && operation < domains[domain].size();
        return is_known ? domains[domain][operation] : std::string_view("(unknown)");
    }

    ProcessNumber process;
    int64_t pid = 0;
    std::vector<std::vector<std::string>> domains{};  // The operations of each kind of record.
    std::map<int64_t, uint32_t> gpus{};               // Their indices, by their agents' handles.
    std::unordered_map<int64_t, std::string> kernels{};
    std::unordered_map<int64_t, uint32_t> ranges{};  // Their regions, by their correlation ids.
    bool has_domains = false;
    bool has_kernels = false;
    bool has_agents = false;
    bool has_metadata = false;
    bool has_records = false;

    bool are_whole() const { return has_domains && has_kernels && has_agents && has_metadata; }
};

class Rocprofv3 {
public:
    Rocprofv3(const Path& file, Capture& capture) : file_(file), capture_(capture) {}

    // rocprofv3 writes the names before the records. A file whose keys were sorted is read twice.
    void read() {
        read_file(false);
        if (std::ranges::any_of(names_, [](const Names& names) { return !names.has_records; })) {
            read_file(true);
        }
    }

private:
    void read_file(bool has_all_names) {
        JsonStream& json = json_.emplace(file_);
        size_t process = 0;
        json.for_each_member([&](std::string_view key) {
            if (key != "\"rocprofiler-sdk-tool\"") {
                json.skip_value();
                return;
            }
            json.for_each_element([&] {
                if (process == names_.size()) {
                    names_.push_back({capture_.processes.add(
                        {.program = "(program)", .clock = Capture::Clock::SinceBoot})});
                }
                read_process(names_[process++], has_all_names);
            });
        });
        json.expect_end();
    }

    void read_process(Names& names, bool has_all_names) {
        json_->for_each_member([&](std::string_view key) {
            const bool is_of_records = key == "\"buffer_records\"";
            if (is_of_records && !names.has_records && (has_all_names || names.are_whole())) {
                names.has_records = true;
                json_->for_each_member([&](std::string_view kind) { read_records(names, kind); });
            } else if (is_of_records || has_all_names) {
                json_->skip_value();
            } else {
                read_names(names, key);
            }
        });
    }

    Element next_value() {
        Element element;
        if (parser_.parse(json_->value()).get(element) != simdjson::SUCCESS) {
            json_->fail("is no valid JSON");
        }
        return element;
    }

    void for_each_object(const std::function<void(Element)>& visit) {
        json_->for_each_element([&] { visit(next_value()); });
    }

    void read_names(Names& names, std::string_view key) {
        if (key == "\"metadata\"") {
            names.has_metadata = true;
            add_metadata(names, next_value());
        } else if (key == "\"agents\"") {
            names.has_agents = true;
            for_each_object([&](Element agent) { add_agent(names, agent); });
        } else if (key == "\"kernel_symbols\"") {
            names.has_kernels = true;
            for_each_object([&](Element symbol) { add_symbol(names, symbol); });
        } else if (key == "\"strings\"") {
            names.has_domains = true;
            json_->for_each_member([&](std::string_view kind) { read_strings(names, kind); });
        } else {
            json_->skip_value();
        }
    }

    void add_metadata(Names& names, Element metadata) {
        Capture::Process& process = capture_.processes[names.process];
        const std::string_view program = text_at(metadata, "/command/0");
        const std::string_view host = text_at(metadata, "/node/hostname");
        process.program = program.empty() ? process.program : program;
        process.host = host.empty() ? process.host : host;
        names.pid = number_at(metadata, "/pid");
    }

    static void add_agent(Names& names, Element agent) {
        constexpr int64_t gpu = 2;
        if (number_at(agent, "/type") == gpu) {
            names.gpus[number_at(agent, "/id/handle")] = static_cast<uint32_t>(std::max(
                number_at(agent, "/gpu_index"), number_at(agent, "/logical_node_type_id")));
        }
    }

    static void add_symbol(Names& names, Element symbol) {
        const std::string_view formatted = text_at(symbol, "/formatted_kernel_name");
        names.kernels[number_at(symbol, "/kernel_id")] =
            formatted.empty() ? text_at(symbol, "/kernel_name") : formatted;
    }

    void read_strings(Names& names, std::string_view kind) {
        if (kind == "\"buffer_records\"") {
            for_each_object([&](Element domain) { add_domain(names, domain); });
        } else if (kind == "\"marker_api\"") {
            for_each_object([&](Element range) {
                names.ranges[number_at(range, "/key")] =
                    capture_.call_region(text_at(range, "/value"), false);
            });
        } else {
            json_->skip_value();
        }
    }

    static void add_domain(Names& names, Element domain) {
        std::vector<std::string>& added = names.domains.emplace_back();
        simdjson::dom::array operations;
        if (domain["operations"].get(operations) == simdjson::SUCCESS) {
            for (const Element operation : operations) {
                added.emplace_back(text_at(operation, ""));
            }
        }
    }

    void read_records(const Names& names, std::string_view kind) {
        const bool is_call =
            is_any(kind, {"\"hip_api\"", "\"hsa_api\"", "\"rccl_api\"", "\"marker_api\""});
        const bool is_copy = kind == "\"memory_copy\"";
        if (!is_call && !is_copy && kind != "\"kernel_dispatch\"") {
            json_->skip_value();
            return;
        }
        for_each_object([&](Element record) {
            const Span span{
                number_at(record, "/start_timestamp"), number_at(record, "/end_timestamp"),
                static_cast<otf2::StackId>(number_at(record, "/correlation_id/internal"))};
            if (span.start == 0 || !are_usable_times(span.start, span.end)) {
                capture_.problems.note(trace::ProblemKind::UnusableRecord, [&] {
                    return fmt::format("one of {} in {} has no time", kind,
                                       file_.filename().string());
                });
            } else if (is_call) {
                add_call(names, record, span, kind == "\"marker_api\"");
            } else if (is_copy) {
                add_copy(names, record, span);
            } else {
                add_kernel(names, record, span);
            }
        });
    }

    struct Span {
        int64_t start;
        int64_t end;
        otf2::StackId id;
    };

    void add_call(const Names& names, Element record, const Span& span, bool is_marker) {
        const int64_t tid = number_at(record, "/thread_id");
        const auto [thread, is_new] =
            threads_.try_emplace({names.process, tid}, capture_.threads.next_id());
        if (is_new) {
            capture_.threads.add({names.process, fmt::format("thread {}", tid), tid == names.pid});
        }
        const auto range =
            is_marker ? names.ranges.find(static_cast<int64_t>(span.id)) : names.ranges.end();
        const uint32_t region = range != names.ranges.end()
                                    ? range->second
                                    : capture_.call_region(names.operation_of(record), !is_marker);
        capture_.add(Capture::Call{thread->second, region, span.start, span.end, span.id});
    }

    // A stream's handle is 0 where HIP's calls were not traced, and older files have none.
    otf2::StreamId stream_of(const Names& names, Element record, int64_t agent, std::string name) {
        if (const int64_t stream = number_at(record, "/stream_id/handle"); stream != 0) {
            name = fmt::format("stream {}", stream);
        }
        const auto gpu = names.gpus.find(agent);
        const uint32_t device = gpu != names.gpus.end() ? gpu->second : 0;
        const auto [entry, is_new] = streams_.try_emplace({names.process, device, name});
        if (is_new) {
            entry->second =
                capture_.add_stream({{"AMD GPU", device}, "HIP context", name}, names.process);
        }
        return entry->second;
    }

    void add_kernel(const Names& names, Element record, const Span& span) {
        const auto kernel = names.kernels.find(number_at(record, "/dispatch_info/kernel_id"));
        const otf2::StreamId stream =
            stream_of(names, record, number_at(record, "/dispatch_info/agent_id/handle"),
                      fmt::format("queue {}", number_at(record, "/dispatch_info/queue_id/handle")));
        const std::string_view name =
            kernel != names.kernels.end() ? kernel->second : std::string_view("(unknown kernel)");
        capture_.add(
            otf2::Work{stream, capture_.work_region(name, false), span.start, span.end, span.id});
    }

    void add_copy(const Names& names, Element record, const Span& span) {
        const int64_t target = number_at(record, "/dst_agent_id/handle");
        const int64_t agent =
            names.gpus.contains(target) ? target : number_at(record, "/src_agent_id/handle");
        capture_.add(otf2::Work{
            stream_of(names, record, agent, "copies"),
            capture_.work_region(names.operation_of(record), true), span.start, span.end, span.id,
            static_cast<uint64_t>(std::max<int64_t>(0, number_at(record, "/bytes")))});
    }

    const Path& file_;
    Capture& capture_;
    std::optional<JsonStream> json_;
    simdjson::dom::parser parser_;
    std::deque<Names> names_;
    std::map<std::pair<ProcessNumber, int64_t>, ThreadNumber> threads_;
    std::map<std::tuple<ProcessNumber, uint32_t, std::string>, otf2::StreamId> streams_;
};

}  // namespace

void read_rocprofv3(const Path& file, Capture& capture) {
    capture.runtime = trace::Paradigm::Hip;
    Rocprofv3(file, capture).read();
}

}  // namespace waitscope::formats
