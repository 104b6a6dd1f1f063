#include <fmt/format.h>
#include <llvm/ADT/StringRef.h>

#include <map>
#include <set>

#include "isa/assemble/assembly.h"

namespace portent {
namespace {

class MarkerPairing {
 public:
  MarkerPairing(std::span<const Marker> markers, std::size_t end) : end_(end) {
    for (const Marker& marker : markers) {
      if (marker.begins) begun_.insert(marker.name);
    }
  }

  void begin(const Marker& marker, std::size_t position) {
    const auto [open, is_new] = open_.emplace(marker.name, ranges_.size());
    if (is_new) {
      ranges_.push_back({marker.name, marker.placement.location, position, end_});
    } else {
      ranges_[open->second].warning =
          "this region is begun again before it ends, as when a compiler copies a marker; it is timed from "
          "the first";
    }
  }

  void end(const Marker& marker, std::size_t position) {
    const auto closed = marker.name.empty() && open_.size() == 1 ? open_.begin() : open_.find(marker.name);
    const bool may_be_copy = marker.name.empty() ? open_.empty() : begun_.contains(marker.name);
    if (closed != open_.end()) {
      ranges_[closed->second].end = position;
      open_.erase(closed);
    } else if (marker.name.empty() && ranges_.empty()) {
      ranges_.push_back({"", marker.placement.location, 0, position});
    } else if (may_be_copy) {
      spare_ends_.insert(marker.name);
    } else {
      ranges_.push_back(
          {.name = marker.name,
           .location = marker.placement.location,
           .fault = fmt::format("this marker ends no open {}; name the region that it ends, or remove it",
                                marker.name.empty() ? "unnamed region" : "region '" + marker.name + "'")});
    }
  }

  std::vector<MarkedRange> ranges() && {
    for (MarkedRange& range : ranges_) {
      if (spare_ends_.erase(range.name) + spare_ends_.erase("") != 0 && range.warning.empty())
        range.warning =
            "an end marker with no open region is ignored; a compiler may have copied or moved it";
    }
    return std::move(ranges_);
  }

 private:
  std::size_t end_;
  std::vector<MarkedRange> ranges_;
  std::map<std::string, std::size_t> open_;
  std::set<std::string> begun_;
  std::set<std::string> spare_ends_;
};

}  // namespace

std::optional<Marker> parse_marker(std::string_view comment) {
  llvm::StringRef text = llvm::StringRef(comment).ltrim(" \t/");
  if (!text.consume_front("LLVM-MCA-") && !text.consume_front("OSACA-")) return std::nullopt;
  const bool begins = text.consume_front("BEGIN");
  if (!begins && !text.consume_front("END")) return std::nullopt;
  return Marker{begins, text.trim().str(), {}};
}

std::vector<MarkedRange> pair_markers(std::span<const Marker> markers, std::span<const std::size_t> positions,
                                      std::size_t end) {
  MarkerPairing pairing(markers, end);
  for (std::size_t n = 0; n < markers.size(); ++n) {
    if (markers[n].begins) {
      pairing.begin(markers[n], positions[n]);
    } else {
      pairing.end(markers[n], positions[n]);
    }
  }
  return std::move(pairing).ranges();
}

}  // namespace portent
