#include "models/description/sections.h"
namespace portent {
std::shared_ptr<const GroupedStructure> parse_grouped(const YamlNode& node, const CoreDescription&) {
  node.fail("this pipeline is not built yet");
}
std::shared_ptr<const GroupedTraits> parse_grouped_traits(const YamlNode&, const CoreDescription&) {
  return nullptr;
}
void check_grouped(const CoreDescription&) {}
}  // namespace portent
