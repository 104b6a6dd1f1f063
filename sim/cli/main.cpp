#include <llvm/Support/ErrorHandling.h>
#include <malloc.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>
#include <sys/mman.h>

#include <csignal>
#include <cstdlib>
#include <exception>
#include <iostream>
#include <memory>
#include <new>

#include "isa/support/error.h"
#include "sim/cli/command_line.h"

namespace {

using portent::ExitStatus;

#ifndef __SANITIZE_ADDRESS__
/// Page faults are much of a small run, most of them for a pool that SystemC clears as it is loaded. This
/// runs even before that, and starts the heap on huge pages.
void prepare_heap() {
  constexpr std::size_t huge_page = 2 << 20;
  std::size_t size = 5 * huge_page;
  // The most that glibc would raise them to by itself.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 64 << 20);
  void* const block = std::malloc(size);
  void* start = block;
  if (std::align(huge_page, huge_page, start, size) != nullptr) madvise(start, size, MADV_HUGEPAGE);
  std::free(block);
}
[[gnu::section(".preinit_array"), gnu::used]] void (*const before_all_else)() = prepare_heap;
#endif

ExitStatus run(int argc, char** argv) {
  try {
    std::ios::sync_with_stdio(false);
    spdlog::set_default_logger(spdlog::stderr_logger_st("portent"));
    spdlog::set_pattern("portent: %l: %v");
    // Either would end the program unannounced.
    std::signal(SIGXFSZ, [](int) {});
    llvm::install_bad_alloc_error_handler([](void*, const char*, bool) { throw std::bad_alloc(); });

    const ExitStatus status = portent::run_command_line({argv + 1, argv + argc});
    if (!std::cout.flush()) throw portent::Error("cannot write to standard output");
    return status;
  } catch (const std::bad_alloc&) {
    std::cerr << "portent: error: out of memory\n";
  } catch (const std::exception& error) {
    std::cerr << "portent: error: " << error.what() << '\n';
  }
  return ExitStatus::bad_input;
}

}  // namespace

int main(int argc, char** argv) {
  const auto status = static_cast<int>(run(argc, argv));
#ifdef __SANITIZE_ADDRESS__
  return status;
#else
  std::cout.flush();
  std::_Exit(status);  // LLVM's thousands of static objects need no destroying
#endif
}
