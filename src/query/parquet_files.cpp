#include <fmt/core.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"
#include "base/text.h"
#include "query/frames.h"
#include "query/parquet/protocol.h"

namespace waitscope::query {
namespace {

// The program that writes one file. Its input is a socket, on which a write cannot raise SIGPIPE.
class Writer {
public:
    explicit Writer(std::vector<std::string> command) : file_(Path(command[1]).filename()) {
        std::vector<char*> words(command.size() + 1);
        std::transform(command.begin(), command.end(), words.begin(),
                       [](std::string& word) { return word.data(); });
        int ends[2];
        if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
            throw_file_error("run", command[0], errno);
        }
        posix_spawn_file_actions_t actions;
        posix_spawn_file_actions_init(&actions);
        posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
        const int error =
            posix_spawn(&process_, words[0], &actions, nullptr, words.data(), environ);
        posix_spawn_file_actions_destroy(&actions);
        ::close(ends[1]);
        socket_ = ends[0];
        if (error != 0) {
            ::close(socket_);
            throw_file_error("run", command[0], error);
        }
    }
    Writer(const Writer&) = delete;
    Writer& operator=(const Writer&) = delete;
    ~Writer() { await(); }

    void send(std::string_view bytes) const {
        while (!bytes.empty()) {
            const ssize_t sent = ::send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
            if (sent < 0 && errno != EINTR) {
                fail();
            }
            bytes.remove_prefix(std::max<ssize_t>(0, sent));
        }
    }

    void finish() {
        if (await() != 0) {
            fail();
        }
    }

private:
    [[noreturn]] void fail() const { throw Error(fmt::format("Arrow could not write {}", file_)); }

    int await() {
        int status = 0;
        if (socket_ >= 0) {
            ::close(std::exchange(socket_, -1));
            ::waitpid(process_, &status, 0);
        }
        return status;
    }

    std::string file_;
    pid_t process_ = 0;
    int socket_ = -1;
};

template <class T>
void append(const T& value, std::string& bytes) {
    bytes.append(reinterpret_cast<const char*>(&value), sizeof(value));
}

void append_cell(const Value& value, std::string& bytes) {
    bytes += std::holds_alternative<std::monostate>(value) ? '\0' : '\1';
    if (const auto* text = std::get_if<std::string_view>(&value)) {
        const std::string valid = valid_utf8(*text);
        append(static_cast<uint32_t>(valid.size()), bytes);
        bytes += valid;
    } else if (const auto* whole = std::get_if<int64_t>(&value)) {
        append(*whole, bytes);
    } else if (const auto* real = std::get_if<double>(&value)) {
        append(*real, bytes);
    }
}

void send_rows(const Rows& rows, size_t columns, const Writer& writer) {
    std::string bytes;
    for (size_t first = 0; first < rows.size(); first += parquet::rows_per_batch) {
        const uint64_t count = std::min(parquet::rows_per_batch, rows.size() - first);
        append(count, bytes);
        for (size_t column = 0; column < columns; ++column) {
            for (size_t row = first; row < first + count; ++row) {
                append_cell(rows.at(row, column), bytes);
            }
            writer.send(bytes);
            bytes.clear();
        }
    }
}

}  // namespace

void write_parquet(const Source& source, const Path& folder, const Path& writer_program) {
    for (const TableSpec& table : schema()) {
        std::vector<std::string> command{writer_program,
                                         folder / fmt::format("{}.parquet", table.name)};
        for (const ColumnSpec& column : table.columns) {
            const char number = column.type == Type::Real ? parquet::real : parquet::integer;
            command.push_back((column.type == Type::Text ? parquet::text : number) +
                              std::string(column.name));
        }
        Writer writer(command);
        if (table.can_be_filled_by(source)) {
            send_rows(*table.make_rows(source), table.columns.size(), writer);
        }
        writer.send(std::string(sizeof(uint64_t), '\0'));
        writer.finish();
    }
}

}  // namespace waitscope::query
