#include "isa/arch/draft.h"

#include "isa/arch/names.h"

namespace portent {
namespace {

RegisterUse implicit_use(RegisterId id, std::uint16_t bits, Role role) {
  const RegisterFile file = file_of(id);
  if (file == RegisterFile::flags) role = Role::flags;
  if (file == RegisterFile::predicate) role = Role::predicate;
  return {id, file, role, implicit_operand, bits};
}

}  // namespace

bool Draft::is(std::string_view patterns) const { return is_any(view.opcode, patterns); }

bool Draft::is_input(std::size_t operand) const {
  return operand < view.operands.size() && view.operands[operand].kind == OperandView::Kind::reg &&
         !view.operands[operand].written;
}

void Draft::set_role(std::size_t operand, Role role) {
  if (is_input(operand)) view.operands[operand].role = role;
}

void Draft::set_address(std::size_t operand) {
  if (!is_input(operand)) return;
  view.operands[operand].role = Role::address;
  if (facts[operand].tied_to >= 0) view.operands[facts[operand].tied_to].role = Role::writeback;
}

void Draft::set_store_data() {
  for (std::size_t n = 0; n < view.operands.size(); ++n) {
    if (view.operands[n].role == Role::data) set_role(n, Role::store_data);
  }
}

void Draft::read(RegisterId id, std::uint16_t bits, Role role) {
  forget_read(id);
  reads.push_back(implicit_use(id, bits, role));
}

void Draft::write(RegisterId id, std::uint16_t bits, Role role) {
  forget_write(id);
  writes.push_back(implicit_use(id, bits, role));
}

void Draft::forget_read(RegisterId id) {
  std::erase_if(reads, [id](const RegisterUse& use) { return use.id == id; });
}

void Draft::forget_write(RegisterId id) {
  std::erase_if(writes, [id](const RegisterUse& use) { return use.id == id; });
}

}  // namespace portent
