#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace waitscope::exchange {

// The little that the analysis needs of MPI. A module has it, so that waitscope links to no MPI.
class Transport {
public:
    // A buffer with a part for each rank.
    struct Parts {
        std::vector<int> sizes;
        std::vector<int> offsets;
        std::vector<std::byte> bytes;
    };

    // Leaves MPI, together with all other ranks.
    virtual ~Transport() = default;

    virtual uint32_t self() const = 0;
    virtual uint32_t size() const = 0;
    virtual void swap_evenly(const void* outgoing, void* incoming, int bytes_for_each) = 0;
    // `incoming` must already have its sizes.
    virtual void swap(const Parts& outgoing, Parts& incoming) = 0;
    // Ends all ranks.
    [[noreturn]] virtual void abort() = 0;
};

// What a module exports.
using OpenTransport = Transport*();
inline constexpr const char* open_transport_symbol = "waitscope_open_transport";

}  // namespace waitscope::exchange
