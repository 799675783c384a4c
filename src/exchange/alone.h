#pragma once

#include "exchange/exchange.h"

namespace waitscope::exchange {

// The exchange of a partition that is the only one. Any thread may use it.
class Alone final : public Exchange {
public:
    uint32_t self() const override { return 0; }
    uint32_t size() const override { return 1; }
    std::vector<Batch> all_to_all(std::vector<Batch> outgoing) override { return outgoing; }
};

}  // namespace waitscope::exchange
