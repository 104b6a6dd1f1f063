#include "models/pipeline/out_of_order/windows.h"

#include <cstddef>

namespace portent::out_of_order {

Windows::Windows(const OutOfOrderStructure& structure) : structure_(structure) {
  for (std::size_t file = 0; file < register_file_count; ++file) {
    windows_.emplace_back(window_capacity(structure, file), Cause::rename_registers, file);
    entry_bits_[file] = structure.registers[file].bits / structure.registers[file].values;
  }
  windows_.emplace_back(window_capacity(structure, load_queue_window), Cause::load_queue);
  windows_.emplace_back(window_capacity(structure, store_queue_window), Cause::store_queue);
}

void Windows::take_counters(Counters& counters) {
  for (std::size_t file = 0; file < register_file_count; ++file) {
    const RenameFile& shape = structure_.registers[file];
    const Window::Use use = windows_[file].take_use();
    counters.register_files[file] = {
        .size = shape.count,
        .architectural = shape.architectural,
        .register_bits = shape.bits,
        .renamed_bit_cycles = use.entry_cycles * entry_bits_[file],
        .peak = shape.architectural + (use.peak + shape.values - 1) / shape.values};
  }
}

}  // namespace portent::out_of_order
