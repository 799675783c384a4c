// The Wait and Test family.

#include "record/mpi/state.h"
#include "record/mpi/wrapper.h"
#include "record/system/scratch.h"

namespace waitscope::record::mpi::WAITSCOPE_MPI_ABI {
namespace {

using F = Function;

[[gnu::cold]] void report_unknown_sender() {
    static constinit std::atomic<bool> is_reported = false;
    this_process.report_loss(is_reported, "MPI did not say who sent to a receive with a wildcard");
}

[[gnu::always_inline]] inline void write_received(uint64_t time, const Request& request,
                                                  const MPI_Status& status) {
    const int sender = request.has_status ? status.MPI_SOURCE : request.peer;
    const int tag = request.has_status ? status.MPI_TAG : request.tag;
    const uint64_t bytes = request.has_status ? bytes_in(status) : request.bytes;
    if (sender < 0 || tag < 0) [[unlikely]] {
        report_unknown_sender();
        return;
    }
    const bool had_wildcard = request.peer < 0 || request.tag < 0;
    write_numbered(time,
                   trace::MpiIrecv{static_cast<uint32_t>(sender), request.comm,
                                   static_cast<uint32_t>(tag), bytes, request.id},
                   had_wildcard
                       ? next_on(channel_of(Channel::Kind::Receive, request.comm, sender, tag))
                       : request.sequence);
}

[[gnu::always_inline]] inline void write_completion(uint64_t time, const Request& request,
                                                    const MPI_Status& status) {
    int cancelled = 0;
    if (request.may_be_cancelled) [[unlikely]] {
        state.ask.Test_cancelled(&status, &cancelled);
    }
    if (request.send_id != 0) [[unlikely]] {
        here().write(time, trace::MpiIsendComplete{request.send_id});
    }
    if (cancelled != 0) {
        here().write(time, trace::MpiRequestCancelled{request.id});
    } else if (request.is_receive()) {
        write_received(time, request, status);
    } else {
        write_end_of(time, request);
    }
}

// The requests of one call. Their handles are copied before it, since MPI clears the ones that it
// completes.
class Requests {
public:
    [[gnu::always_inline]] Requests(int count, const MPI_Request* handles, MPI_Status* statuses,
                                    int status_count, bool statuses_ignored)
        : handles_(handles, count),
          own_statuses_(statuses_ignored ? status_count : 0),
          statuses_(own_statuses_.size() > 0 ? own_statuses_.data() : statuses),
          has_statuses_(!statuses_ignored || own_statuses_.size() > 0) {}

    MPI_Status* statuses() const { return statuses_; }

    // A test of nothing but null and inactive requests succeeds, and has found nothing.
    bool has_any_active() const {
        return std::any_of(handles_.data(), handles_.data() + handles_.size(),
                           [](MPI_Request handle) {
                               bool is_active = handle != state.constants.request_null;
                               state.requests.update(handle, [&](const Request& request) {
                                   is_active = request.id != 0 || !request.is_persistent;
                               });
                               return is_active;
                           });
    }

    // Says what the call waits for, in case it never returns. Sends are named only if there is
    // nothing else: most of them have long gone out.
    [[gnu::always_inline]] void note_as_pending(int most_looked_up) const {
        if (!note_all<false>(most_looked_up)) {
            note_all<true>(most_looked_up);
        }
    }

    void complete_one(uint64_t time, int result, int index) const {
        if (was_delivered(result)) {
            complete(time, index, 0);
        }
    }

    [[gnu::always_inline]] void complete_all(uint64_t time, int result) const {
        for (int index = 0; index < handles_.size(); ++index) {
            if (succeeded(result, index)) {
                complete(time, index, index);
            }
        }
    }

    void complete_some(uint64_t time, int result, const int* count, const int* indices) const {
        const bool has_results = result == MPI_SUCCESS || result == MPI_ERR_IN_STATUS;
        for (int position = 0; has_results && position < *count; ++position) {
            if (succeeded(result, position)) {
                complete(time, indices[position], position);
            }
        }
    }

private:
    template <bool Sends>
    [[gnu::always_inline]] bool note_all(int most_looked_up) const {
        bool has_found = false;
        const auto note = [&](const Request& request) {
            if (request.id == 0 || (request.kind == Request::Kind::Send) != Sends) {
                return;
            }
            if (request.kind == Request::Kind::Collective) {
                note_pending(PendingKind::Collective, request.comm);
            } else if (request.kind != Request::Kind::File) {
                note_pending(Sends ? PendingKind::Send : PendingKind::Receive, request.comm,
                             request.peer, request.tag);
            }
            has_found = has_found || request.kind != Request::Kind::File;
        };
        const MPI_Request null = state.constants.request_null;
        // From the end, since programs tend to complete their requests from the start.
        for (int index = handles_.size(); most_looked_up > 0 && index-- > 0;) {
            if (handles_[index] != null) {
                state.requests.update(handles_[index], note);
                --most_looked_up;
            }
        }
        return has_found;
    }

    bool succeeded(int result, int status) const {
        return result == MPI_SUCCESS || (result == MPI_ERR_IN_STATUS && has_statuses_ &&
                                         was_delivered(statuses_[status].MPI_ERROR));
    }

    [[gnu::always_inline]] void complete(uint64_t time, int index, int status) const {
        if (index < 0 || index >= handles_.size() ||
            handles_[index] == state.constants.request_null) {
            return;
        }
        const bool is_known =
            state.requests.complete(handles_[index], generation_, [&](const Request& request) {
                if (has_statuses_) {
                    write_completion(time, request, statuses_[status]);
                }
            });
        if (!is_known) [[unlikely]] {
            here().write(time,
                         trace::ParameterUnsignedInt{trace::parameter_ref::unknown_request, 1});
        }
    }

    Scratch<MPI_Request> handles_;
    Scratch<MPI_Status> own_statuses_;
    MPI_Status* statuses_;
    bool has_statuses_;
    RequestTable::Generation generation_ = state.requests.generation();
};

// A call that completes only some of its requests is repeated with the same array, which may be
// long.
constexpr int few_requests = layout::most_pending;

[[gnu::always_inline]] inline Requests with_one_status(int count, const MPI_Request* handles,
                                                       MPI_Status* status) {
    return {count, handles, status, 1, status == MPI_STATUS_IGNORE};
}

[[gnu::always_inline]] inline Requests with_all_statuses(int count, const MPI_Request* handles,
                                                         MPI_Status* statuses) {
    return {count, handles, statuses, count, statuses == MPI_STATUSES_IGNORE};
}

[[gnu::flatten]] int wait(MPI_Request* handle, MPI_Status* status) {
    Call<F::Wait> call;
    const Requests requests = with_one_status(1, handle, status);
    requests.note_as_pending(1);
    const int result = call.run(handle, requests.statuses());
    requests.complete_one(call.time(), result, 0);
    return result;
}

int test(MPI_Request* handle, int* done, MPI_Status* status) {
    Poll<F::Test> poll;
    const Requests requests = with_one_status(1, handle, status);
    const int result = poll.run(handle, done, requests.statuses());
    poll.finish(is_set(done) && requests.has_any_active(),
                [&](uint64_t time) { requests.complete_one(time, result, 0); });
    return result;
}

int waitany(int count, MPI_Request* handles, int* index, MPI_Status* status) {
    Call<F::Waitany> call;
    const Requests requests = with_one_status(count, handles, status);
    requests.note_as_pending(few_requests);
    const int result = call.run(count, handles, index, requests.statuses());
    if (index != nullptr) {
        requests.complete_one(call.time(), result, *index);
    }
    return result;
}

int testany(int count, MPI_Request* handles, int* index, int* done, MPI_Status* status) {
    Poll<F::Testany> poll;
    const Requests requests = with_one_status(count, handles, status);
    const int result = poll.run(count, handles, index, done, requests.statuses());
    poll.finish(is_set(done) && index != nullptr && *index != MPI_UNDEFINED,
                [&](uint64_t time) { requests.complete_one(time, result, *index); });
    return result;
}

[[gnu::flatten]] int waitall(int count, MPI_Request* handles, MPI_Status* statuses) {
    Call<F::Waitall> call;
    const Requests requests = with_all_statuses(count, handles, statuses);
    requests.note_as_pending(count);
    const int result = call.run(count, handles, requests.statuses());
    requests.complete_all(call.time(), result);
    return result;
}

int testall(int count, MPI_Request* handles, int* done, MPI_Status* statuses) {
    Poll<F::Testall> poll;
    const Requests requests = with_all_statuses(count, handles, statuses);
    const int result = poll.run(count, handles, done, requests.statuses());
    poll.finish(is_set(done) && requests.has_any_active(),
                [&](uint64_t time) { requests.complete_all(time, result); });
    return result;
}

int waitsome(int count, MPI_Request* handles, int* done_count, int* indices, MPI_Status* statuses) {
    Call<F::Waitsome> call;
    const Requests requests = with_all_statuses(count, handles, statuses);
    requests.note_as_pending(few_requests);
    const int result = call.run(count, handles, done_count, indices, requests.statuses());
    requests.complete_some(call.time(), result, done_count, indices);
    return result;
}

int testsome(int count, MPI_Request* handles, int* done_count, int* indices, MPI_Status* statuses) {
    Poll<F::Testsome> poll;
    const Requests requests = with_all_statuses(count, handles, statuses);
    const int result = poll.run(count, handles, done_count, indices, requests.statuses());
    poll.finish(done_count != nullptr && *done_count > 0,
                [&](uint64_t time) { requests.complete_some(time, result, done_count, indices); });
    return result;
}

// The request stays as it is, so even a call that finds it done is one more poll before its end.
template <F Ask, class... Arguments>
int ask_without_completing(Arguments... arguments) {
    Poll<Ask> poll;
    const int result = poll.run(arguments...);
    poll.finish(false, [](uint64_t /*time*/) {});
    return result;
}

int cancel(MPI_Request* handle) {
    Call<F::Cancel> call;
    if (handle != nullptr) {
        state.requests.update(*handle, [](Request& request) { request.may_be_cancelled = true; });
    }
    return call.run(handle);
}

// Nobody learns how a freed request ends. A send goes out regardless, and a receive that was
// cancelled first is taken to be gone; any other receive stays incomplete in the trace.
int request_free(MPI_Request* handle) {
    Call<F::Request_free> call;
    const Request request =
        handle == nullptr ? Request{} : state.requests.remove(*handle).value_or(Request{});
    const int result = call.run(handle);
    if (request.id != 0 && !request.is_receive()) {
        write_end_of(call.time(), request);
    } else if (request.id != 0 && request.may_be_cancelled) {
        call.write(trace::MpiRequestCancelled{request.id});
    }
    return result;
}

}  // namespace

void install_completion() {
    install<F::Wait>(wait);
    install<F::Waitany>(waitany);
    install<F::Waitall>(waitall);
    install<F::Waitsome>(waitsome);
    install<F::Test>(test);
    install<F::Testany>(testany);
    install<F::Testall>(testall);
    install<F::Testsome>(testsome);
    install<F::Request_get_status>(ask_without_completing<F::Request_get_status>);
    install<F::Parrived>(ask_without_completing<F::Parrived>);
    install<F::Cancel>(cancel);
    install<F::Request_free>(request_free);
}

}  // namespace waitscope::record::mpi::WAITSCOPE_MPI_ABI
