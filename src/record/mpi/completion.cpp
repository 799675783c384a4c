// The Wait and Test family.

#include "record/core/scratch.h"
#include "record/mpi/state.h"
#include "record/mpi/wrapper.h"

namespace waitscope::record::mpi::WAITSCOPE_MPI_ABI {
namespace {

using F = Function;

void write_completion(uint64_t time, const Request& request, const MPI_Status& status) {
    int cancelled = 0;
    if (request.may_be_cancelled) {
        state.ask.Test_cancelled(&status, &cancelled);
    }
    if (cancelled != 0) {
        this_thread.write(time, trace::MpiRequestCancelled{request.id});
    } else if (request.is_send) {
        this_thread.write(time, trace::MpiIsendComplete{request.id});
    } else if (status.MPI_SOURCE >= 0) {
        this_thread.write(time, trace::MpiIrecv{static_cast<uint32_t>(status.MPI_SOURCE),
                                                request.comm, static_cast<uint32_t>(status.MPI_TAG),
                                                bytes_in(status), request.id});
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

    // Sends are named only if there is no receive: most of them have long gone out.
    void note_as_pending() const {
        for (const bool sends : {false, true}) {
            bool found = false;
            for (int index = 0; index < entries_.size(); ++index) {
                if (const Request& request = entries_[index].request;
                    request.id != 0 && request.is_send == sends) {
                    note_pending(sends ? PendingKind::Send : PendingKind::Receive, request.comm,
                                 request.peer, request.tag);
                    found = true;
                }
            }
            if (found) {
                return;
            }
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
        if (!current && request.is_send) {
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

bool is_set(const int* flag) {
    return flag != nullptr && *flag != 0;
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
    Call<F::Test> call;
    const Requests requests = with_one_status(1, handle, status);
    const int result = call.run(handle, done, requests.statuses());
    if (is_set(done)) {
        requests.complete_one(call.time(), result, 0);
    }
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
    Call<F::Testany> call;
    const Requests requests = with_one_status(count, handles, status);
    const int result = call.run(count, handles, index, done, requests.statuses());
    if (is_set(done) && index != nullptr) {
        requests.complete_one(call.time(), result, *index);
    }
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
    Call<F::Testall> call;
    const Requests requests = with_all_statuses(count, handles, statuses);
    const int result = call.run(count, handles, done, requests.statuses());
    if (is_set(done)) {
        requests.complete_all(call.time(), result);
    }
    return result;
}

template <F WaitOrTest>
int some(int count, MPI_Request* handles, int* done_count, int* indices, MPI_Status* statuses) {
    Call<WaitOrTest> call;
    const Requests requests = with_all_statuses(count, handles, statuses);
    if constexpr (WaitOrTest == F::Waitsome) {
        requests.note_as_pending();
    }
    const int result = call.run(count, handles, done_count, indices, requests.statuses());
    requests.complete_some(call.time(), result, done_count, indices);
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
    if (request.id != 0 && request.is_send) {
        call.write(trace::MpiIsendComplete{request.id});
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
    install<F::Waitsome>(some<F::Waitsome>);
    install<F::Test>(test);
    install<F::Testany>(testany);
    install<F::Testall>(testall);
    install<F::Testsome>(some<F::Testsome>);
    install<F::Cancel>(cancel);
    install<F::Request_free>(request_free);
}

}  // namespace waitscope::record::mpi::WAITSCOPE_MPI_ABI
