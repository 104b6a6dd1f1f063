#pragma once

#include <cstddef>
#include <string>

namespace portent {

/// A bar on standard error, if that is a terminal. It erases itself at the end.
class Progress {
 public:
  /// An empty label draws nothing.
  Progress(std::string label, std::size_t total);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void show(std::size_t done) const;

 private:
  std::string label_;
  std::size_t total_;
  bool visible_;
};

}  // namespace portent
