// A call of MPI has a row for each of its messages or requests, in one of four tables.

#include <fmt/format.h>

#include "base/text.h"
#include "formats/import/groups.h"
#include "formats/nsight/tables.h"

namespace waitscope::formats::nsight {
namespace {

using Endpoint = MpiRecords::Endpoint;

enum class Table : uint8_t { PointToPoint, Collectives, Requests, Others };

// The columns of the query. Peer is also a collective's root.
struct Field {
    enum Index : uint8_t {
        Start,
        End,
        Thread,
        Function,
        Table,
        Comm,
        Peer,
        Tag,
        Bytes,
        BytesReceived,
        Handle
    };
};

std::string query_of_calls(const Export& source) {
    struct Selection {
        const char* table;
        std::array<const char*, 6> columns;
    };
    constexpr Selection selections[] = {
        {"MPI_P2P_EVENTS", {"commHandle", "remoteRank", "tag", "size", "", "requestHandle"}},
        {"MPI_COLLECTIVES_EVENTS",
         {"commHandle", "rootRank", "", "size", "recvSize", "requestHandle"}},
        {"MPI_START_WAIT_EVENTS", {"", "", "", "", "", "requestHandle"}},
        {"MPI_OTHER_EVENTS", {"", "", "", "", "", ""}}};
    std::vector<std::string> selects;
    for (const Selection& each : selections) {
        std::vector<std::string> columns;
        for (const char* column : each.columns) {
            columns.push_back(source.column_or_null(each.table, column));
        }
        if (source.database().has(each.table)) {
            selects.push_back(
                fmt::format("SELECT start, end, globalTid, textId, {}, {}, rowid AS place FROM {}",
                            &each - selections, fmt::join(columns, ", "), each.table));
        }
    }
    return selects.empty() ? ""
                           : fmt::format("{} ORDER BY start, globalTid, place",
                                         fmt::join(selects, " UNION ALL "));
}

// What a row says that its request is for.
struct Operation {
    enum class Kind : uint8_t { Send, Receive, Collective };

    Kind kind;
    Endpoint message;
    uint64_t bytes = 0;
    trace::NonBlockingCollectiveComplete collective{};
    uint64_t request = 0;  // Ours, which unlike a handle is unique.
};

// One process's requests, by their handles.
struct Requests {
    // Sends that are complete at once all have one handle.
    std::unordered_map<int64_t, std::vector<Operation>> active;
    std::unordered_map<int64_t, Operation> persistent;
};

class MpiCalls {
public:
    MpiCalls(Export& source, Communicators& communicators)
        : source_(source),
          capture_(source.capture()),
          records_(capture_.mpi),
          communicators_(communicators) {}

    void add(const Row& row) {
        if (!source_.has_times(row)) {
            return;
        }
        const ThreadNumber thread = source_.thread(global_id(row, Field::Thread));
        const std::string& name = source_.string(row.number(Field::Function));
        const bool continues = call_ && call_->thread == thread &&
                               call_->start == row.number(Field::Start) && name == name_;
        if (continues) {
            lone_send_.reset();
        } else {
            end_call();
            name_ = name;
            call_ = {thread,
                     capture_.region(name, trace::RegionRole::Function, trace::Paradigm::Mpi),
                     row.number(Field::Start), row.number(Field::End), 0};
        }
        call_->end = std::max(call_->end, row.number(Field::End));
        process_ = capture_.threads[thread].process;
        capture_.processes[process_].uses_mpi = true;
        add_records(row, continues);
    }

    void end_call() {
        if (lone_send_) {
            Operation receive = *std::exchange(lone_send_, std::nullopt);
            std::swap(receive.message.sender, receive.message.receiver);
            receive.message.is_send = false;
            add_blocking(receive);
        }
        if (call_) {
            call_->id = records_.end_call();
            capture_.add(*call_);
        }
    }

private:
    // This fits MPI_Isendrecv and MPI_Sendrecv_replace too.
    bool is_sendrecv() const { return contains(name_, "endrecv"); }

    void add_records(const Row& row, bool continues) {
        const auto table = static_cast<Table>(row.number(Field::Table));
        if (table == Table::Requests) {
            follow_request(row.number(Field::Handle), row.number(Field::Start));
        }
        if (table >= Table::Requests) {
            return;
        }
        const std::optional<uint32_t> rank = capture_.processes[process_].rank;
        const auto member =
            rank ? communicators_.find(*rank, row.number(Field::Comm), row.number(Field::Start))
                 : std::nullopt;
        if (!member) {
            capture_.problems.note(trace::ProblemKind::MissingRecords, [&] {
                return fmt::format("{} on a communicator that {} does not describe", name_,
                                   source_.name());
            });
        } else if (table == Table::Collectives) {
            add_collective(row, member->comm);
        } else {
            // The first row of MPI_Sendrecv is its send.
            const bool is_send = is_sendrecv() ? !continues : contains(lower_case(name_), "send");
            add_message(row, *member, is_send);
        }
    }

    // A wildcard is NULL or negative. So is MPI_PROC_NULL, in the calls that have their actual
    // peers. An MPI_Irecv from MPI_PROC_NULL is in MPI_OTHER_EVENTS.
    void add_message(const Row& row, Communicators::Membership member, bool is_send) {
        const auto or_any = [&](Field::Index field) {
            return row.is_null(field) || row.number(field) < 0
                       ? Endpoint::any
                       : static_cast<uint32_t>(row.number(field));
        };
        const bool is_blocking =
            row.is_null(Field::Handle) || !(name_.starts_with("MPI_I") || name_.ends_with("_init"));
        if (or_any(Field::Peer) == Endpoint::any && (is_send || is_blocking)) {
            return;
        }
        Operation operation{
            is_send ? Operation::Kind::Send : Operation::Kind::Receive,
            {row.number(Field::Start) + source_.shift(), member.comm,
             is_send ? member.own_rank : or_any(Field::Peer),
             is_send ? or_any(Field::Peer) : member.own_rank, or_any(Field::Tag), is_send},
            static_cast<uint64_t>(std::max<int64_t>(0, row.number(Field::Bytes)))};
        if (is_blocking) {
            add_blocking(operation);
            if (is_send && is_sendrecv()) {
                lone_send_ = operation;
            }
        } else if (name_.ends_with("_init")) {
            requests_[process_].persistent.insert_or_assign(row.number(Field::Handle), operation);
        } else {
            activate(row.number(Field::Handle), operation);
        }
    }

    void add_blocking(Operation operation) {
        Endpoint& message = operation.message;
        message.tag = message.tag == Endpoint::any ? 0 : message.tag;
        if (message.is_send) {
            records_.add(
                trace::MpiSend{message.receiver, message.comm, message.tag, operation.bytes});
        } else {
            records_.add(
                trace::MpiRecv{message.sender, message.comm, message.tag, operation.bytes});
        }
        records_.note(message);
    }

    void add_collective(const Row& row, trace::CommRef comm) {
        const auto size = [&](Field::Index field) {
            return static_cast<uint64_t>(std::max<int64_t>(0, row.number(field)));
        };
        const uint32_t root = row.is_null(Field::Peer) || row.number(Field::Peer) < 0
                                  ? trace::no_root
                                  : static_cast<uint32_t>(row.number(Field::Peer));
        const trace::CollectiveOp op = collective_named(name_);
        if (name_.starts_with("MPI_I")) {
            activate(row.number(Field::Handle),
                     {Operation::Kind::Collective,
                      {},
                      0,
                      {op, comm, root, size(Field::Bytes), size(Field::BytesReceived), 0}});
        } else {
            records_.add(trace::MpiCollectiveBegin{});
            records_.add(trace::MpiCollectiveEnd{op, comm, root, size(Field::Bytes),
                                                 size(Field::BytesReceived)});
        }
    }

    // Only sends share a handle. Any other request that still has it was freed, which leaves no
    // row. A receive has had its message by now, which later ones must not get.
    void activate(int64_t handle, Operation operation) {
        std::vector<Operation>& active = requests_[process_].active[handle];
        if (!active.empty() && (operation.kind != Operation::Kind::Send ||
                                active.back().kind != Operation::Kind::Send)) {
            if (active.back().kind == Operation::Kind::Receive) {
                complete(active.back());
            }
            active.clear();
        }
        const Endpoint& message = operation.message;
        operation.request = operation.collective.request = ++last_request_;
        if (operation.kind == Operation::Kind::Send) {
            records_.add(trace::MpiIsend{message.receiver, message.comm, message.tag,
                                         operation.bytes, operation.request});
            records_.note(message);
        } else if (operation.kind == Operation::Kind::Receive) {
            records_.add(trace::MpiIrecvRequest{operation.request});
        } else {
            records_.add(trace::NonBlockingCollectiveRequest{operation.request});
        }
        active.push_back(operation);
    }

    void follow_request(int64_t handle, int64_t time) {
        Requests& requests = requests_[process_];
        if (name_.starts_with("MPI_Start")) {
            if (const auto found = requests.persistent.find(handle);
                found != requests.persistent.end()) {
                found->second.message.time = time + source_.shift();
                activate(handle, found->second);
            }
        } else if (const auto found = requests.active.find(handle);
                   found != requests.active.end()) {
            complete(found->second.back());
            found->second.pop_back();
            if (found->second.empty()) {
                requests.active.erase(found);
            }
        }
    }

    void complete(Operation operation) {
        Endpoint& message = operation.message;
        if (operation.kind == Operation::Kind::Send) {
            records_.add(trace::MpiIsendComplete{operation.request});
        } else if (operation.kind == Operation::Kind::Receive) {
            message.completed = call_->end + source_.shift();
            message.record = records_.add(trace::MpiIrecv{message.sender, message.comm, message.tag,
                                                          operation.bytes, operation.request});
            records_.note(message);
        } else {
            records_.add(operation.collective);
        }
    }

    Export& source_;
    Capture& capture_;
    MpiRecords& records_;
    Communicators& communicators_;
    std::map<ProcessNumber, Requests> requests_;
    uint64_t last_request_ = 0;
    // The call whose rows are being read.
    std::optional<Capture::Call> call_;
    std::string name_;
    // Of an MPI_Sendrecv. It has no second row if its receive has the same peer, tag and size.
    std::optional<Operation> lone_send_;
    ProcessNumber process_{};
};

}  // namespace

void read_mpi_calls(Export& source, Communicators& communicators) {
    source.for_each("MPI_RANKS", "SELECT globalTid, rank FROM {}", [&](const Row& row) {
        Capture::Process& process = source.capture().processes[source.process(global_id(row, 0))];
        process.rank = static_cast<uint32_t>(row.number(1));
        process.uses_mpi = true;
    });
    communicators.read(source);
    if (const std::string query = query_of_calls(source); !query.empty()) {
        MpiCalls calls(source, communicators);
        source.database().for_each(query, [&](const Row& row) { calls.add(row); });
        calls.end_call();
    }
}

}  // namespace waitscope::formats::nsight
