#include "cli/file_transfer.h"

#include <fcntl.h>

namespace waitscope::cli {
namespace {

// This bounds the memory that a transfer takes.
constexpr size_t bytes_per_round = size_t{2} << 20;

}  // namespace

void send_files(exchange::Exchange& exchange, const Path& folder,
                const std::vector<Delivery>& deliveries) {
    std::vector<exchange::Batch> round(exchange.size());
    size_t bytes_in_round = 0;
    const auto send_round = [&](bool has_more) {
        exchange.all_to_all(std::exchange(round, std::vector<exchange::Batch>(exchange.size())));
        exchange.sum(has_more ? 1 : 0);
        bytes_in_round = 0;
    };
    for (const auto& [path, rank] : deliveries) {
        const File file(path, O_RDONLY);
        const uint64_t size = file.size();
        for (uint64_t sent = 0; sent < size;) {
            std::vector<uint8_t> bytes(std::min(size - sent, bytes_per_round - bytes_in_round));
            file.read_at(sent, bytes);
            round[rank].put_list(path.lexically_relative(folder).string());
            round[rank].put_list(bytes);
            sent += bytes.size();
            bytes_in_round += bytes.size();
            if (bytes_in_round == bytes_per_round) {
                send_round(true);
            }
        }
    }
    send_round(false);
}

void receive_files(exchange::Exchange& exchange, const Path& folder) {
    for (bool has_more = true; has_more; has_more = exchange.sum(0) > 0) {
        exchange::Batch round =
            std::move(exchange.all_to_all(std::vector<exchange::Batch>(exchange.size())).front());
        while (!round.exhausted()) {
            const Path path = folder / round.take_list<std::string>();
            std::filesystem::create_directories(path.parent_path());
            File file(path, O_WRONLY | O_CREAT | O_APPEND);
            file.write(round.take_list<std::vector<uint8_t>>());
            file.close();
        }
    }
}

}  // namespace waitscope::cli
