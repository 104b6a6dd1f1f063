#include "isa/support/child.h"

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <string>

#include "isa/support/error.h"

namespace portent {

pid_t fork_child(int orphan_signal) {
  const pid_t parent = getpid();
  const pid_t child = fork();
  if (child < 0) throw Error(std::string("cannot start a process: ") + std::strerror(errno));
  if (child > 0) return child;
  prctl(PR_SET_PDEATHSIG, orphan_signal);
  if (getppid() != parent) _exit(EXIT_FAILURE);
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  return 0;
}

int open_end_of(pid_t child) {
  const auto end = static_cast<int>(syscall(SYS_pidfd_open, child, 0));
  if (end < 0) throw Error(std::string("cannot watch a process: ") + std::strerror(errno));
  return end;
}

int await_child(pid_t child) {
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return status;
}

}  // namespace portent
