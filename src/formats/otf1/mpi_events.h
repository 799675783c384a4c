#pragma once

#include "formats/otf1/conversion.h"
#include "formats/otf1/requests.h"
#include "formats/otf1/thread_file.h"

namespace waitscope::formats::otf1 {

// Converts a thread's messages and collectives, and gives the non-blocking ones the requests that
// OTF lacks.
class MpiEvents {
public:
    MpiEvents(Conversion& conversion, Token thread, ThreadFile& file)
        : conversion_(conversion), thread_(thread), file_(file) {}

    // `call` is the purpose of the function that the thread is in.
    void add(uint64_t time, const Record& event, Purpose call);
    void before_leave(uint64_t time, Purpose call);
    void finish(uint64_t time);

private:
    struct Message {
        uint32_t peer;
        trace::CommRef comm;
        uint32_t tag;
        uint64_t bytes;
    };

    std::optional<Message> message_of(const Record& event);
    const Catalog::Comm* comm_of(const Record& event);
    void send(uint64_t time, const Message& message, Purpose call);
    void receive(uint64_t time, const Message& message, Purpose call);
    void begin_collective(uint64_t time, const Record& event);
    void end_collective(uint64_t time);
    void complete_sends(uint64_t time, Purpose call);

    Conversion& conversion_;
    Token thread_;
    ThreadFile& file_;
    uint64_t last_request_ = 0;
    OpenRequests sends_;
    OpenRequests receives_;
    // By communicator and sender. One sender's messages must keep their order.
    std::map<std::pair<trace::CommRef, uint32_t>, uint64_t> last_received_;
    bool has_call_received_ = false;
    std::optional<trace::MpiCollectiveEnd> collective_;
};

}  // namespace waitscope::formats::otf1
