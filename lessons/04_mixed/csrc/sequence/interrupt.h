/// @file
/// Lets Ctrl-C through during a long call, without linking to Python.
///
/// Python handles a signal only while it runs Python code. So the package registers an operator
/// that is an empty Python function, and long loops call it: KeyboardInterrupt is raised there, and
/// travels up through the C++ as an exception. In a C++ program the operator does not exist.
#pragma once

#include <ATen/core/dispatch/Dispatcher.h>

#include <chrono>

namespace lltm::sequence {

// [poll]
/// Make one at the start of a loop, and call poll() in it.
class Interrupts {
 public:
  /// Runs pending signal handlers, at most five times a second: it must wait for the GIL.
  void poll() {
    if (Clock::now() - last_ < std::chrono::milliseconds(200)) return;
    const auto op = c10::Dispatcher::singleton().findSchema({"lltm_mixed_python::poll", ""});
    if (op) op->typed<void()>().call();
    last_ = Clock::now();
  }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point last_ = Clock::now();
};
// [/poll]

}  // namespace lltm::sequence
