#include "models/description/snapshot.h"

#include <llvm/Support/Endian.h>
#include <llvm/Support/EndianStream.h>
#include <llvm/Support/raw_ostream.h>
#include <llvm/Support/xxhash.h>

#include <cstdint>

namespace portent {
namespace {

namespace endian = llvm::support::endian;

/// Ties the tree to its text, and shows any damage to the tree.
std::string seal(std::string_view tree, std::string_view text) {
  std::string bytes(sizeof(std::uint64_t), '\0');
  endian::write64le(bytes.data(), llvm::xxh3_64bits(tree) ^ llvm::xxh3_64bits(text));
  return bytes;
}

void write_node(const YamlNode& node, endian::Writer& out) {
  out.write(static_cast<std::uint32_t>(node.kind));
  out.write<std::uint32_t>(node.location.line);
  for (const std::string* text : {&node.key, &node.text}) {
    out.write<std::uint32_t>(text->size());
    out.OS << *text;
  }
  out.write<std::uint32_t>(node.children.size());
  for (const YamlNode& child : node.children) write_node(child, out);
}

void read_node(YamlNode& node, const char*& at, const std::string& file) {
  const auto number = [&] { return endian::readNext<std::uint32_t, llvm::endianness::little>(at); };
  node.kind = static_cast<YamlNode::Kind>(number());
  node.location = {file, number()};
  for (std::string* text : {&node.key, &node.text}) {
    const std::uint32_t size = number();
    text->assign(at, size);
    at += size;
  }
  node.children.resize(number());
  for (YamlNode& child : node.children) read_node(child, at, file);
}

}  // namespace

std::string make_snapshot(std::string_view text, const std::string& file) {
  std::string tree;
  llvm::raw_string_ostream stream(tree);
  endian::Writer out(stream, llvm::endianness::little);
  write_node(parse_yaml(text, file), out);
  return tree + seal(tree, text);
}

std::optional<YamlNode> restore_snapshot(std::string_view snapshot, std::string_view text,
                                         const std::string& file) {
  const std::string_view tree = snapshot.substr(0, snapshot.size() - sizeof(std::uint64_t));
  if (snapshot.substr(tree.size()) != seal(tree, text)) return std::nullopt;
  YamlNode root;
  const char* at = tree.data();
  read_node(root, at, file);
  return root;
}

}  // namespace portent
