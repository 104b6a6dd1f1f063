#include "sve_accesses.h"

#include <stddef.h>

#include "guest.h"
#include "probes.h"

typedef enum {
  not_hidden,
  scalar_plus_vector,  ///< Xn + Zm
  vector_plus_immediate,
  vector_plus_scalar,  ///< SVE2's non-temporal ones
  contiguous_plus_scalar,
  contiguous_plus_immediate,
} Addressing;

typedef enum { whole_lane, low_word_unsigned, low_word_signed } Extension;

typedef struct {
  Addressing addressing;
  unsigned lane_bytes;
  unsigned memory_shift;  ///< log2 of the bytes that a lane has in memory
  Extension extension;    ///< of Zm's lanes
  bool scaled;            ///< likewise
  bool store;
  bool may_stop;  ///< it loads only the lanes that it leaves set in the FFR
} Form;

static unsigned bits(uint32_t code, unsigned high, unsigned low) {
  return code >> low & ((2U << (high - low)) - 1);
}

static bool bit(uint32_t code, unsigned number) { return bits(code, number, number) != 0; }

static Form lanes_form(uint32_t code, Addressing addressing, bool wide) {
  return (Form){.addressing = addressing, .lane_bytes = wide ? 8 : 4, .memory_shift = bits(code, 24, 23)};
}

/// The same encodings hold prefetches, `ldr` and `ld1r`.
static Form gather_form(uint32_t code) {
  const bool wide = bit(code, 30);
  Form form = lanes_form(code, not_hidden, wide);
  if (!wide && form.memory_shift == 3) return form;
  if (!bit(code, 15) || (wide && bit(code, 22))) {
    form.scaled = bit(code, 21);
    if (form.scaled && form.memory_shift == 0) return form;
    form.addressing = scalar_plus_vector;
    form.extension = bit(code, 15) ? whole_lane : bit(code, 22) ? low_word_signed : low_word_unsigned;
  } else if (bits(code, 22, 21) == 1) {
    form.addressing = vector_plus_immediate;
  } else if (!bit(code, 22) && !bit(code, wide ? 13 : 14)) {
    form.addressing = vector_plus_scalar;
  }
  form.may_stop = form.addressing != vector_plus_scalar && bit(code, 13);
  return form;
}

static Form scatter_form(uint32_t code) {
  Form form = lanes_form(code, not_hidden, !bit(code, 22));
  const unsigned kind = bits(code, 15, 13);
  form.store = true;
  form.scaled = bit(code, 21);
  if (kind == 4 || kind == 6) {
    form.addressing = scalar_plus_vector;
    form.extension = kind == 6 ? low_word_signed : low_word_unsigned;
  } else if (kind == 5 && bit(code, 22)) {
    form.addressing = vector_plus_immediate;
    form.lane_bytes = bit(code, 21) ? 4 : 8;
  } else if (kind == 5) {
    form.addressing = scalar_plus_vector;
  } else if (kind == 1 && !bit(code, 21)) {
    form.addressing = vector_plus_scalar;
  }
  return form;
}

/// The two sizes are inverted in a load that extends the sign.
static Form contiguous_form(uint32_t code) {
  const unsigned invert = bits(code, 24, 23) > bits(code, 22, 21) ? 3 : 0;
  const unsigned kind = bits(code, 15, 13);
  return (Form){.addressing = kind == 3                    ? contiguous_plus_scalar
                              : kind == 5 && bit(code, 20) ? contiguous_plus_immediate
                                                           : not_hidden,
                .lane_bytes = 1U << (bits(code, 22, 21) ^ invert),
                .memory_shift = bits(code, 24, 23) ^ invert,
                .may_stop = true};
}

static Form form_of(uint32_t code) {
  switch (bits(code, 31, 25)) {
    case 0x42:
    case 0x62:
      return gather_form(code);
    case 0x52:
      return contiguous_form(code);
    case 0x72:
      return scatter_form(code);
    default:
      return (Form){.addressing = not_hidden};
  }
}

bool is_hidden_sve_access(uint32_t code) { return form_of(code).addressing != not_hidden; }

/// The instruction that is running. It may overwrite the registers that gave its addresses.
static struct {
  Form form;
  size_t lanes;
  uint8_t predicate[longest_vector];
  uint64_t addresses[longest_vector];
} pending;

static uint64_t extended(uint64_t lane, Extension extension) {
  return extension == whole_lane        ? lane
         : extension == low_word_signed ? (uint64_t)(int32_t)lane
                                        : (uint32_t)lane;
}

static bool is_contiguous(Addressing addressing) {
  return addressing == contiguous_plus_scalar || addressing == contiguous_plus_immediate;
}

/// The part of the address that all lanes share.
static uint64_t common_part(uint32_t code, const Form* form, size_t lanes) {
  const unsigned base = bits(code, 9, 5);
  const unsigned offset = bits(code, 20, 16);
  const int64_t vectors = (int64_t)bits(code, 18, 16) - (bit(code, 19) ? 8 : 0);
  switch (form->addressing) {
    case scalar_plus_vector:
      return guest_integer(base);
    case vector_plus_immediate:
      return (uint64_t)offset << form->memory_shift;
    case vector_plus_scalar:
      return guest_operand(offset);
    case contiguous_plus_scalar:
      return guest_integer(base) + (guest_operand(offset) << form->memory_shift);
    default:
      return guest_integer(base) + ((uint64_t)vectors * lanes << form->memory_shift);
  }
}

void start_sve_access(uint32_t code) {
  const Form form = pending.form = form_of(code);
  pending.lanes = guest_vector_bytes() / form.lane_bytes;
  guest_read_vector('p', bits(code, 12, 10), pending.predicate);
  const bool offsets = form.addressing == scalar_plus_vector;
  const bool contiguous = is_contiguous(form.addressing);
  uint8_t vector[longest_vector];
  if (!contiguous) guest_read_vector('z', offsets ? bits(code, 20, 16) : bits(code, 9, 5), vector);
  const uint64_t common = common_part(code, &form, pending.lanes);
  const unsigned shift = contiguous || (offsets && form.scaled) ? form.memory_shift : 0;
  for (size_t lane = 0; lane < pending.lanes; ++lane) {
    const uint64_t own =
        contiguous
            ? lane
            : extended(little_endian(vector + lane * form.lane_bytes, form.lane_bytes), form.extension);
    pending.addresses[lane] = common + (own << shift);
  }
}

static bool has_lane(const uint8_t* predicate, size_t lane) {
  const size_t at = lane * pending.form.lane_bytes;
  return (predicate[at / 8] >> at % 8 & 1) != 0;
}

/// Each lane of a gather is an access of its own, and neighbours in a contiguous load are one.
void finish_sve_access(void) {
  const Form form = pending.form;
  uint8_t loaded[longest_vector];
  if (form.may_stop) guest_read_vector('p', sve_first_fault_register, loaded);
  uint64_t start = 0;
  uint64_t bytes = 0;
  for (size_t lane = 0; lane < pending.lanes; ++lane) {
    if (!has_lane(pending.predicate, lane) || (form.may_stop && !has_lane(loaded, lane))) continue;
    if (!is_contiguous(form.addressing) || pending.addresses[lane] != start + bytes) {
      report_span(start, bytes, form.store);
      start = pending.addresses[lane];
      bytes = 0;
    }
    bytes += 1U << form.memory_shift;
  }
  report_span(start, bytes, form.store);
}
