#include "models/description/sections.h"
namespace portent {
std::shared_ptr<const InOrderStructure> parse_in_order(const YamlNode& node, const CoreDescription&) {
  node.fail("this pipeline is not built yet");
}
std::shared_ptr<const InOrderTraits> parse_in_order_traits(const YamlNode&, const CoreDescription&) {
  return nullptr;
}
void check_in_order(const CoreDescription&) {}
}  // namespace portent
