// The Wait and Test family.

#include "record/mpi/state.h"
#include "record/mpi/wrapper.h"
#include "record/system/scratch.h"

namespace waitscope::record::mpi::WAITSCOPE_MPI_ABI {
namespace {

using F = Function;

void write_completion(uint64_t time, const Request& request, const MPI_Status& status) {
    int cancelled = 0;
    if (request.may_be_cancelled) {
        state.ask.Test_cancelled(&status, &cancelled);
    }
    if (cancelled != 0) {
        here().write(time, trace::MpiRequestCancelled{request.id});
    } else if (!request.is_receive()) {
        write_end_of(time, request);
    } else if (status.MPI_SOURCE >= 0) {
        const bool had_wildcard = request.peer < 0 || request.tag < 0;
        const Channel channel =
            channel_of(Channel::Kind::Receive, request.comm, status.MPI_SOURCE, status.MPI_TAG);
        write_numbered(
            time,
            trace::MpiIrecv{static_cast<uint32_t>(status.MPI_SOURCE), request.comm,
                            static_cast<uint32_t>(status.MPI_TAG), bytes_in(status), request.id},
            had_wildcard ? next_on(channel) : request.sequence);
    }
}

// The requests of one call. They are looked up before it, since MPI clears the handles of those
// that it completes, and may hand them to another thread at once.
class Requests {
public:
    Requests(int count, const MPI_Request* handles, MPI_Status* statuses, int status_count,
             bool statuses_ignored)
        : entries_(handles == nullptr ? 0 : count),
          own_statuses_(statuses_ignored ? status_count : 0),
          statuses_(own_statuses_.size() > 0 ? own_statuses_.data() : statuses),
          has_statuses_(!statuses_ignored || own_statuses_.size() > 0) {
        for (int index = 0; index < entries_.size(); ++index) {
            entries_[index] = {handles[index],
                               state.requests.find(handles[index]).value_or(Request{})};
        }
    }

    MPI_Status* statuses() const { return statuses_; }

    // A test of nothing but null requests succeeds, and has found nothing.
    bool has_any() const {
        return std::any_of(entries_.data(), entries_.data() + entries_.size(),
                           [](const Entry& entry) { return entry.request.id != 0; });
    }

    // Sends are named only if there is nothing else: most of them have long gone out.
    void note_as_pending() const {
        if (!note_all(Request::Kind::Receive, PendingKind::Receive) &&
            !note_all(Request::Kind::Collective, PendingKind::Collective)) {
            note_all(Request::Kind::Send, PendingKind::Send);
        }
    }

    void complete_one(uint64_t time, int result, int index) const {
        if (was_delivered(result)) {
            complete(time, index, 0);
        }
    }

    void complete_all(uint64_t time, int result) const {
        for (int index = 0; index < entries_.size(); ++index) {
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
    struct Entry {
        MPI_Request handle;
        Request request;
    };

    bool note_all(Request::Kind kind, PendingKind pending) const {
        bool found = false;
        for (int index = 0; index < entries_.size(); ++index) {
            const Request& request = entries_[index].request;
            if (request.id != 0 && request.kind == kind) {
                const bool has_peer = kind != Request::Kind::Collective;
                note_pending(pending, request.comm, has_peer ? request.peer : -1,
                             has_peer ? request.tag : -1);
                found = true;
            }
        }
        return found;
    }

    bool succeeded(int result, int status) const {
        return result == MPI_SUCCESS || (result == MPI_ERR_IN_STATUS && has_statuses_ &&
                                         was_delivered(statuses_[status].MPI_ERROR));
    }

    void complete(uint64_t time, int index, int status) const {
        if (index < 0 || index >= entries_.size() || entries_[index].request.id == 0) {
            return;
        }
        Request request = entries_[index].request;
        const auto is_same = [&](const Request& now) { return now.id == request.id; };
        const std::optional<Request> current =
            state.requests.take_if(entries_[index].handle, is_same);
        // A send that has lost its handle was written as complete then.
        if (!current && !request.is_receive()) {
            return;
        }
        request = current.value_or(request);
        if (has_statuses_) {
            write_completion(time, request, statuses_[status]);
        }
        if (request.is_persistent) {
            request.id = 0;
            state.requests.put(entries_[index].handle, request);
        }
    }

    Scratch<Entry> entries_;
    Scratch<MPI_Status> own_statuses_;
    MPI_Status* statuses_;
    bool has_statuses_;
};

Requests with_one_status(int count, const MPI_Request* handles, MPI_Status* status) {
    return {count, handles, status, 1, status == MPI_STATUS_IGNORE};
}

Requests with_all_statuses(int count, const MPI_Request* handles, MPI_Status* statuses) {
    return {count, handles, statuses, count, statuses == MPI_STATUSES_IGNORE};
}

int wait(MPI_Request* handle, MPI_Status* status) {
    Call<F::Wait> call;
    const Requests requests = with_one_status(1, handle, status);
    requests.note_as_pending();
    const int result = call.run(handle, requests.statuses());
    requests.complete_one(call.time(), result, 0);
    return result;
}

int test(MPI_Request* handle, int* done, MPI_Status* status) {
    Poll<F::Test> poll;
    const Requests requests = with_one_status(1, handle, status);
    const int result = poll.run(handle, done, requests.statuses());
    poll.finish(is_set(done) && requests.has_any(),
                [&](uint64_t time) { requests.complete_one(time, result, 0); });
    return result;
}

int waitany(int count, MPI_Request* handles, int* index, MPI_Status* status) {
    Call<F::Waitany> call;
    const Requests requests = with_one_status(count, handles, status);
    requests.note_as_pending();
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
    poll.finish(is_set(done) && index != nullptr && requests.has_any(),
                [&](uint64_t time) { requests.complete_one(time, result, *index); });
    return result;
}

int waitall(int count, MPI_Request* handles, MPI_Status* statuses) {
    Call<F::Waitall> call;
    const Requests requests = with_all_statuses(count, handles, statuses);
    requests.note_as_pending();
    const int result = call.run(count, handles, requests.statuses());
    requests.complete_all(call.time(), result);
    return result;
}

int testall(int count, MPI_Request* handles, int* done, MPI_Status* statuses) {
    Poll<F::Testall> poll;
    const Requests requests = with_all_statuses(count, handles, statuses);
    const int result = poll.run(count, handles, done, requests.statuses());
    poll.finish(is_set(done) && requests.has_any(),
                [&](uint64_t time) { requests.complete_all(time, result); });
    return result;
}

int waitsome(int count, MPI_Request* handles, int* done_count, int* indices, MPI_Status* statuses) {
    Call<F::Waitsome> call;
    const Requests requests = with_all_statuses(count, handles, statuses);
    requests.note_as_pending();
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

int cancel(MPI_Request* handle) {
    Call<F::Cancel> call;
    if (handle != nullptr) {
        if (std::optional<Request> request = state.requests.find(*handle)) {
            request->may_be_cancelled = true;
            state.requests.put(*handle, *request);
        }
    }
    return call.run(handle);
}

// Nobody learns how a freed request ends. A send goes out regardless, and a receive that was
// cancelled first is taken to be gone; any other receive stays incomplete in the trace.
int request_free(MPI_Request* handle) {
    Call<F::Request_free> call;
    const Request request =
        handle == nullptr ? Request{} : state.requests.take(*handle).value_or(Request{});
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
    install<F::Cancel>(cancel);
    install<F::Request_free>(request_free);
}

}  // namespace waitscope::record::mpi::WAITSCOPE_MPI_ABI
