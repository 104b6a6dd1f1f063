#include "models/description/sections.h"
namespace portent {
std::shared_ptr<const OutOfOrderStructure> parse_out_of_order(const YamlNode& node, const CoreDescription&) {
  node.fail("this pipeline is not built yet");
}
std::shared_ptr<const OutOfOrderTraits> parse_out_of_order_traits(const YamlNode&, const CoreDescription&) {
  return nullptr;
}
void check_out_of_order(const CoreDescription&) {}
}  // namespace portent
