// What the JSON report, SARIF and baselines share. Only those three include it, since nlohmann-json is heavy.
#pragma once

#include <nlohmann/json.hpp>

#include "rules/abi/registers.hpp"

namespace avrasm::lint {

using Json = nlohmann::ordered_json;

inline Json names_of(abi::Cells cells) {
  Json names = Json::array();
  for (const abi::Cell one : cells) names.push_back(abi::name_of(one));
  return names;
}

/// Source text and paths need not be UTF-8. An indent of -1 gives one line.
inline std::string dump(const Json& json, int indent = 2) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace avrasm::lint
