#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace portent {

/// The type of a buffer's elements, a scalar argument or a return value.
enum class ElementType : std::uint8_t { i8, u8, i16, u16, i32, u32, i64, u64, f16, f32, f64 };

std::string_view to_string(ElementType type);
std::optional<ElementType> find_element_type(std::string_view name);

std::size_t size_of(ElementType type);
bool is_float(ElementType type);
bool is_signed(ElementType type);

/// An element's value travels as its bits, in the low end of 64.
std::uint64_t float_bits(ElementType type, double value);
double float_value(ElementType type, std::uint64_t bits);
/// Sign- or zero-extends an integer element.
std::uint64_t widen(ElementType type, std::uint64_t bits);
std::string format_element(ElementType type, std::uint64_t bits);

}  // namespace portent
