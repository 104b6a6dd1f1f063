#include "sim/search/progress.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdio>
#include <utility>

namespace portent {
namespace {

constexpr std::size_t bar_columns = 30;
constexpr const char* erase_line = "\r\033[K";

}  // namespace

Progress::Progress(std::string label, std::size_t total)
    : label_(std::move(label)),
      total_(total),
      visible_(!label_.empty() && total > 0 && isatty(STDERR_FILENO) != 0) {
  show(0);
}

Progress::~Progress() {
  if (visible_) std::fputs(erase_line, stderr);
}

void Progress::show(std::size_t done) const {
  if (!visible_) return;
  const std::string bar(done * bar_columns / total_, '#');
  std::fputs(fmt::format("{}{} [{:<{}}] {}/{}", erase_line, label_, bar, bar_columns, done, total_).c_str(),
             stderr);
}

}  // namespace portent
