#pragma once

#include <string>

namespace portent {

/// "ns::f" for "_ZN2ns1fEi"; any other symbol as it is.
std::string source_name(const std::string& symbol);

/// Whether a user may mean that symbol by `typed`: "f", "ns::f" or "ns::f(int)".
bool is_known_as(const std::string& symbol, const std::string& typed);

}  // namespace portent
