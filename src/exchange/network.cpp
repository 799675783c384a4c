#include "exchange/network.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <utility>

#include "base/error.h"

namespace waitscope::exchange {
namespace {

// Every exchange starts with these. So a rank that has failed can join whichever comes next.
struct Header {
    uint64_t size;
    uint64_t largest;  // Of all the sender's batches.
    bool has_failed;
    // Chains of waits take very many exchanges, most of which fit here and need no further round.
    std::array<std::byte, 239> start;
};

struct FailureOfRank {
    size_t rank;
    std::string message;
};

class Network final : public Exchange {
public:
    Network(Transport& transport, size_t round_bytes)
        : transport_(transport),
          part_bytes_(std::max<size_t>(round_bytes / transport.size(), 1)),
          sent_(transport.size()),
          received_(transport.size()) {}

    uint32_t self() const override { return transport_.self(); }
    uint32_t size() const override { return transport_.size(); }

    std::vector<Batch> all_to_all(std::vector<Batch> outgoing) override {
        std::vector<Batch> incoming = swap(outgoing, false);
        for (size_t rank = 0; rank < size(); ++rank) {
            if (received_[rank].has_failed) {
                throw FailureOfRank{rank,
                                    self() == 0 ? incoming[rank].take_list<std::string>() : ""};
            }
        }
        return incoming;
    }

    // In the middle of an exchange, the others cannot be told.
    void fail(const std::string& message) {
        if (is_swapping_) {
            fmt::print(stderr, "waitscope: rank {}: {}\n", self(), message);
            transport_.abort();
        }
        std::vector<Batch> outgoing(size());
        outgoing.front().put_list(message);
        swap(outgoing, true);
    }

private:
    std::vector<Batch> swap(std::vector<Batch>& outgoing, bool has_failed) {
        is_swapping_ = true;
        Batch own = std::exchange(outgoing[self()], {});
        swap_headers(outgoing, has_failed);
        std::vector<Batch> incoming(size());
        uint64_t largest = 0;
        for (size_t rank = 0; rank < size(); ++rank) {
            const Header& header = received_[rank];
            incoming[rank].reserve(header.size);
            incoming[rank].append(header.start.data(), std::min(header.size, header.start.size()));
            largest = std::max(largest, header.largest);
        }
        for (size_t done = sizeof(Header::start); done < largest; done += part_bytes_) {
            swap_round(outgoing, incoming, done);
        }
        incoming[self()] = std::move(own);
        is_swapping_ = false;
        return incoming;
    }

    void swap_headers(const std::vector<Batch>& outgoing, bool has_failed) {
        uint64_t largest = 0;
        for (const Batch& batch : outgoing) {
            largest = std::max(largest, batch.bytes().size());
        }
        for (size_t rank = 0; rank < size(); ++rank) {
            const std::span<const std::byte> bytes = outgoing[rank].bytes();
            Header& header = sent_[rank] = {bytes.size(), largest, has_failed, {}};
            std::copy_n(bytes.begin(), std::min(bytes.size(), header.start.size()),
                        header.start.begin());
        }
        transport_.swap_evenly(sent_.data(), received_.data(), sizeof(Header));
    }

    Transport::Parts parts_after(const std::vector<Header>& headers, size_t done) const {
        Transport::Parts parts;
        size_t total = 0;
        for (const Header& header : headers) {
            const size_t size = std::min(header.size - std::min(header.size, done), part_bytes_);
            parts.sizes.push_back(static_cast<int>(size));
            parts.offsets.push_back(static_cast<int>(std::exchange(total, total + size)));
        }
        parts.bytes.resize(total + 1);  // MPI may refuse two equal buffers, even null ones.
        return parts;
    }

    void swap_round(const std::vector<Batch>& outgoing, std::vector<Batch>& incoming, size_t done) {
        Transport::Parts out = parts_after(sent_, done);
        Transport::Parts in = parts_after(received_, done);
        for (size_t rank = 0; rank < size(); ++rank) {
            if (out.sizes[rank] > 0) {
                std::copy_n(&outgoing[rank].bytes()[done], out.sizes[rank],
                            &out.bytes[out.offsets[rank]]);
            }
        }
        transport_.swap(out, in);
        for (size_t rank = 0; rank < size(); ++rank) {
            incoming[rank].append(&in.bytes[in.offsets[rank]], in.sizes[rank]);
        }
    }

    Transport& transport_;
    const size_t part_bytes_;
    std::vector<Header> sent_;
    std::vector<Header> received_;
    bool is_swapping_ = false;
};

}  // namespace

bool run_on_network(Transport& transport, const std::function<void(Exchange&)>& work,
                    size_t round_bytes) {
    Network network(transport, round_bytes);
    try {
        work(network);
        network.all_to_all(std::vector<Batch>(network.size()));
        return true;
    } catch (const FailureOfRank& failure) {
        if (network.self() == 0) {
            throw Error(fmt::format("on rank {}: {}", failure.rank, failure.message));
        }
    } catch (const std::exception& error) {
        network.fail(message_of(error));
        if (network.self() == 0) {
            throw;
        }
    }
    return false;
}

}  // namespace waitscope::exchange
