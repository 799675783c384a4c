#pragma once

// A thread that wakes four times a second. A rank that hangs cannot speak for itself, so this one
// notes that the process is alive, and makes the state of its stalled threads reach other hosts.
// A signal could not do that, since it would cut the program's blocking calls short.
namespace waitscope::record::heartbeat {

// When the recorder is loaded.
void prepare();

// These do nothing if it is running. The first must not be called from a signal handler.
void start();
void start_if_safe();
// Until it is next started. When this returns, the kernel no longer counts the thread.
void stop();

// It stops with the last recorded thread, since it would keep the process from ending.
void add_thread();
void remove_thread();

// In a forked child.
void forget();

}  // namespace waitscope::record::heartbeat
