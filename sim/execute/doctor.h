#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace portent {

/// An outside program, library or folder that Portent can use.
struct Prerequisite {
  enum class State : std::uint8_t {
    found,
    missing,
    broken,
    untried,  ///< as trying it needs another that does not work
  };

  std::string name;
  std::string enables;
  bool optional = false;
  State state = State::found;
  std::string path;     ///< empty if it was not found
  std::string problem;  ///< what is wrong and what to do; empty if it works
};

/// Looks for each, and tries it on a small program.
std::vector<Prerequisite> examine_prerequisites();

}  // namespace portent
