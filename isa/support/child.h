#pragma once

#include <sys/types.h>

namespace portent {

/// As fork(), but the child leaves no core dump, and is sent `orphan_signal` if we end first.
pid_t fork_child(int orphan_signal);

/// A descriptor that becomes readable when the child ends. The caller closes it.
int open_end_of(pid_t child);

/// The child's wait status.
int await_child(pid_t child);

}  // namespace portent
