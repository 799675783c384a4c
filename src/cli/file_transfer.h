#pragma once

#include "base/file.h"
#include "exchange/exchange.h"

// Copies files from the first rank's folder to other ranks' folders, which may be on other hosts.
namespace waitscope::cli {

struct Delivery {
    Path file;  // Under the folder.
    uint32_t rank;
};

// The first rank calls this, while all others call receive_files.
void send_files(exchange::Exchange& exchange, const Path& folder,
                const std::vector<Delivery>& deliveries);
void receive_files(exchange::Exchange& exchange, const Path& folder);

}  // namespace waitscope::cli
