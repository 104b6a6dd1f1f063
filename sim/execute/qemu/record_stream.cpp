#include "sim/execute/qemu/record_stream.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <string>
#include <utility>

#include "isa/support/error.h"
#include "isa/support/files.h"

namespace portent {
namespace {

constexpr std::size_t word_bytes = 8;
constexpr std::size_t buffer_words = 1 << 13;

/// Room for QEMU to run ahead of the simulation. The default size is only slower, so a refusal is no error.
constexpr int pipe_bytes = 1 << 20;

}  // namespace

RecordStream::RecordStream(std::chrono::seconds time_left) : time_left_(time_left), buffer_(buffer_words) {
  int ends[2] = {};
  if (pipe2(ends, O_CLOEXEC) != 0)
    throw Error(std::string("cannot open a pipe to QEMU: ") + std::strerror(errno));
  reading_end_ = ends[0];
  writing_end_ = ends[1];
  fcntl(reading_end_, F_SETPIPE_SZ, pipe_bytes);
}

RecordStream::~RecordStream() {
  close(reading_end_);
  close_writing_end();
}

void RecordStream::close_writing_end() {
  if (writing_end_ >= 0) close(writing_end_);
  writing_end_ = -1;
}

std::size_t RecordStream::read_pipe(char* bytes, std::size_t size) {
  while (!timed_out()) {
    const auto start = std::chrono::steady_clock::now();
    pollfd readable{reading_end_, POLLIN, 0};
    const int ready = poll(
        &readable, 1,
        std::min<std::int64_t>(std::chrono::ceil<std::chrono::milliseconds>(time_left_).count(), 3'600'000));
    time_left_ -= std::chrono::steady_clock::now() - start;
    if (ready <= 0) continue;
    const ssize_t count = read(reading_end_, bytes, size);
    if (count >= 0) return count;
    check(errno == EINTR, "the pipe from QEMU can be read");
  }
  return 0;
}

void RecordStream::spool(const std::filesystem::path& file, const std::function<bool()>& enough) {
  spool_.open(file, std::ios::in | std::ios::out | std::ios::trunc | std::ios::binary);
  char* bytes = reinterpret_cast<char*>(buffer_.data());
  for (std::size_t count = 1; count != 0 && spool_ && !enough();) {
    count = read_pipe(bytes, buffer_words * word_bytes);
    spool_.write(bytes, static_cast<std::streamsize>(count));
  }
  if (!spool_.seekg(0)) throw OutOfRoom();
}

std::size_t RecordStream::read_some(char* bytes, std::size_t size) {
  if (spool_.is_open() && spool_.read(bytes, static_cast<std::streamsize>(size)).gcount() > 0)
    return spool_.gcount();
  if (const std::size_t count = read_pipe(bytes, size)) return count;
  if (unsent) tail_ = std::exchange(unsent, nullptr)();
  const std::size_t count = tail_.copy(bytes, size);
  tail_.erase(0, count);
  return count;
}

bool RecordStream::refill() {
  char* bytes = reinterpret_cast<char*>(buffer_.data());
  std::size_t filled = 0;
  do {
    const std::size_t count = read_some(bytes + filled, buffer_words * word_bytes - filled);
    if (count == 0) return false;
    filled += count;
  } while (filled % word_bytes != 0);
  next_ = buffer_.data();
  end_ = next_ + filled / word_bytes;
  return true;
}

}  // namespace portent
