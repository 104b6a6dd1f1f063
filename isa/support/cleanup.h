#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string>

namespace portent {

/// Something to undo if a signal ends the program before this object's owner can: a path to remove with
/// all below it, or a child to stop. A forked process undoes only what it registered itself.
class SignalCleanup {
 public:
  explicit SignalCleanup(const std::filesystem::path& path);
  /// `signal` goes to `process`, or to the group if that is negative, and the child is then awaited.
  SignalCleanup(pid_t process, int signal);
  SignalCleanup(const SignalCleanup&) = delete;
  SignalCleanup& operator=(const SignalCleanup&) = delete;
  ~SignalCleanup();

 private:
  static void on_signal(int signal);
  void enlist();

  std::string path_;
  pid_t process_ = 0;
  int signal_ = 0;
  pid_t owner_ = 0;
  SignalCleanup* next_ = nullptr;
};

}  // namespace portent
