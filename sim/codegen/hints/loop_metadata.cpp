// Reads and writes `llvm.loop` metadata: our tag, and the hints that LLVM's loop passes obey.
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/CodeGen/MachineLoopInfo.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Dominators.h>

#include <cstdint>
#include <initializer_list>
#include <string>

#include "isa/target.h"
#include "sim/codegen/hints/loop_metadata.h"
#include "sim/codegen/hints/loop_tag.h"

namespace portent {
namespace {

constexpr llvm::StringLiteral tag_name = "portent.loop";

void replace_property(llvm::Loop& loop, llvm::StringRef old_prefix, llvm::StringRef name, unsigned bits,
                      std::initializer_list<std::uint64_t> values) {
  llvm::LLVMContext& context = loop.getHeader()->getContext();
  llvm::SmallVector<llvm::Metadata*> operands{llvm::MDString::get(context, name)};
  for (const std::uint64_t value : values) {
    operands.push_back(
        llvm::ConstantAsMetadata::get(llvm::ConstantInt::get(context, llvm::APInt(bits, value))));
  }
  loop.setLoopID(llvm::makePostTransformationMetadata(context, loop.getLoopID(), {old_prefix},
                                                      {llvm::MDNode::get(context, operands)}));
}

void hint(llvm::Loop& loop, std::string_view name, unsigned bits, unsigned value) {
  const std::string full_name = "llvm.loop." + std::string(name);
  replace_property(loop, full_name, full_name, bits, {value});
}

std::optional<LoopTag> tag_in(llvm::MDNode* loop_id) {
  const llvm::MDNode* node = llvm::findOptionMDForLoopID(loop_id, tag_name);
  if (node == nullptr) return std::nullopt;
  const auto field = [&](unsigned index) -> unsigned {
    return llvm::mdconst::extract<llvm::ConstantInt>(node->getOperand(index))->getZExtValue();
  };
  return LoopTag{.source = field(1),
                 .line = field(2),
                 .selected = field(3) != 0,
                 .main = field(4) != 0,
                 .width = {field(5), field(6) != 0},
                 .unroll = field(7),
                 .tail_predicated = field(8) != 0,
                 .outer_iterations = field(9),
                 .kernel = field(10)};
}

}  // namespace

unsigned elements_per_iteration(const LoopTag& tag, const Target& target) {
  return tag.width.lanes * (tag.width.scalable ? target.vector_bits / 128 : 1) * tag.unroll *
         tag.outer_iterations;
}

std::optional<LoopTag> read_tag(const llvm::Loop& loop) { return tag_in(loop.getLoopID()); }

std::optional<LoopTag> read_tag(const llvm::BasicBlock& latch) {
  return tag_in(latch.getTerminator()->getMetadata(llvm::LLVMContext::MD_loop));
}

std::optional<LoopTag> read_tag(const llvm::MachineBasicBlock& latch) {
  return latch.getBasicBlock() == nullptr ? std::nullopt : read_tag(*latch.getBasicBlock());
}

std::optional<LoopTag> read_tag(const llvm::MachineLoop& loop) {
  for (const llvm::MachineBasicBlock* block : loop.blocks()) {
    if (const auto tag = read_tag(*block)) return tag;
  }
  // If-conversion merges blocks, and the survivor may not be the one made from the latch.
  const llvm::BasicBlock* header = loop.getHeader()->getBasicBlock();
  if (header == nullptr) return std::nullopt;
  const llvm::DominatorTree dominators(loop.getHeader()->getParent()->getFunction());
  const llvm::LoopInfo loops(dominators);
  const llvm::Loop* source = loops.getLoopFor(header);
  if (source == nullptr || !source->isInnermost()) return std::nullopt;
  for (const llvm::BasicBlock* block : source->blocks()) {
    if (const auto tag = read_tag(*block)) return tag;
  }
  return std::nullopt;
}

void for_each_tagged_loop(llvm::Function& function, const std::function<void(llvm::Loop&, LoopTag)>& visit) {
  const llvm::DominatorTree dominators(function);
  const llvm::LoopInfo loops(dominators);
  for (llvm::Loop* loop : loops.getLoopsInPreorder()) {
    if (const auto tag = read_tag(*loop); tag && loop->isInnermost()) visit(*loop, *tag);
  }
}

void write_tag(llvm::Loop& loop, const LoopTag& tag) {
  replace_property(loop, tag_name, tag_name, 32,
                   {tag.source, tag.line, tag.selected, tag.main, tag.width.lanes, tag.width.scalable,
                    tag.unroll, tag.tail_predicated, tag.outer_iterations, tag.kernel});
}

void hint_count(llvm::Loop& loop, std::string_view name, unsigned count) { hint(loop, name, 32, count); }

void hint_switch(llvm::Loop& loop, std::string_view name, bool on) { hint(loop, name, 1, on); }

void hint_unroll(llvm::Loop& loop, unsigned count) {
  if (count == 1) {
    replace_property(loop, "llvm.loop.unroll.", "llvm.loop.unroll.disable", 32, {});
  } else {
    replace_property(loop, "llvm.loop.unroll.", "llvm.loop.unroll.count", 32, {count});
  }
}

}  // namespace portent
