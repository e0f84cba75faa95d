// The grammar reads a run of words and stars. As in C, what the words mean decides which one is the name.
#include "rules/link/declaration.hpp"

#include <algorithm>
#include <array>
#include <boost/spirit/home/x3.hpp>

#include "grammar/source/text.hpp"

namespace avrasm::link {
namespace {

namespace x3 = boost::spirit::x3;

struct TypeName {
  std::string_view name;
  unsigned size;
};

// clang-format off
constexpr TypeName type_names[] = {
    {"void", 0}, {"char", 1}, {"bool", 1}, {"_Bool", 1}, {"int8_t", 1}, {"uint8_t", 1},
    {"short", 2}, {"int16_t", 2}, {"uint16_t", 2}, {"size_t", 2}, {"ptrdiff_t", 2}, {"intptr_t", 2},
    {"uintptr_t", 2}, {"enum", 2}, {"__int24", 3}, {"__uint24", 3},
    {"int32_t", 4}, {"uint32_t", 4}, {"float", 4}, {"double", 4}, {"int64_t", 8}, {"uint64_t", 8},
};
// clang-format on
constexpr std::array<std::string_view, 4> integer_words = {"int", "signed", "unsigned", "long"};
constexpr std::array<std::string_view, 3> tags = {"struct", "union", "enum"};
constexpr std::array<std::string_view, 7> qualifiers = {"const", "volatile",   "__flash", "PROGMEM",
                                                        "EEMEM", "__restrict", "__memx"};

bool is_among(Span word, const auto& words) { return std::ranges::find(words, word) != std::end(words); }

const TypeName* find_type(Span word) {
  const auto* found = std::ranges::find(type_names, word, &TypeName::name);
  return found == std::end(type_names) ? nullptr : found;
}

bool is_keyword(Span word) {
  return word == "*" || find_type(word) != nullptr || is_among(word, integer_words) || is_among(word, tags) ||
         is_among(word, qualifiers);
}

/// A value as the grammar finds it.
struct Words {
  std::vector<Span> words;
  Span text;
  Span pointer_name;  ///< Of `void (*name)(void)`.
  bool function_pointer = false;
  bool array = false;
  std::optional<std::uint32_t> elements = 1;
  std::vector<Span> registers;
};

/// Takes the name off the end of `words`, unless the type would be missing without it.
Span take_name(std::vector<Span>& words) {
  while (words.size() > 1 && (words.back() == "PROGMEM" || words.back() == "EEMEM")) words.pop_back();
  const Span last = words.back();
  const bool typed =
      std::any_of(words.begin(), words.end() - 1, [](Span w) { return !is_among(w, qualifiers); });
  if (!typed || is_keyword(last) || is_among(words[words.size() - 2], tags)) return {};
  words.pop_back();
  return last;
}

std::optional<unsigned> size_of(const std::vector<Span>& words) {
  if (is_among("*", words)) return is_among("__memx", words) && std::ranges::count(words, "*") == 1 ? 3 : 2;
  for (const Span word : words) {
    if (const TypeName* type = find_type(word)) return type->size;
  }
  if (const auto longs = std::ranges::count(words, "long"); longs > 0) return longs == 1 ? 4 : 8;
  if (std::ranges::any_of(words, [](Span word) { return is_among(word, integer_words); })) return 2;
  return std::nullopt;
}

Value to_value(Words found) {
  Value value{.text = trim(found.text), .registers = std::move(found.registers)};
  value.name = found.function_pointer ? found.pointer_name : take_name(found.words);
  value.size = found.function_pointer ? 2 : size_of(found.words);
  const auto last_star = std::find(found.words.rbegin(), found.words.rend(), "*");
  value.constant =
      !found.function_pointer && std::find(found.words.rbegin(), last_star, "const") != last_star;
  return value;
}

struct Parsed {
  Words head;
  std::vector<Words> parameters;
  bool routine = false;
  bool variadic = false;
  Span label;
};

/// Returns where parsing stopped, which is past the longest part that made sense.
const char* parse(Span text, Parsed& parsed) {
  Words* current = &parsed.head;
  const char* furthest = text.data();
  const auto with_span = [&](auto parser, auto action) {
    return x3::raw[parser][([&furthest, action](auto& context) {
      const auto& range = x3::_attr(context);
      furthest = std::max(furthest, range.end());
      action(Span(range.begin(), range.size()));
    })];
  };
  const auto letter = x3::char_('a', 'z') | x3::char_('A', 'Z') | x3::char_('_');
  const auto name = x3::lexeme[letter >> *(letter | x3::char_('0', '9'))];
  const auto word = with_span(name | '*', [&](Span span) { current->words.push_back(span); });
  const auto function_pointer =
      with_span(x3::lit('(') >> '*' >> -with_span(name, [&](Span span) { current->pointer_name = span; }) >>
                    ')' >> '(' >> *(name | '*' | ',') >> ')',
                [&](Span) { current->function_pointer = true; });
  const auto multiply = [&](auto& context) {
    constexpr std::uint64_t most = 1U << 24U;
    const std::uint64_t product = std::uint64_t{current->elements.value_or(0)} * x3::_attr(context);
    x3::_pass(context) = product <= most;
    if (current->elements) current->elements = static_cast<std::uint32_t>(product);
  };
  const auto count = x3::lexeme["0x" >> x3::hex[multiply]] | x3::uint_[multiply];
  const auto dimension = with_span('[' >> (count | x3::eps[([&] { current->elements.reset(); })]) >> ']',
                                   [&](Span) { current->array = true; });
  const auto value =
      with_span(+word >> -function_pointer >> *dimension, [&](Span span) { current->text = span; });
  const auto registers =
      -('@' >> with_span(name, [&](Span span) { current->registers.push_back(span); }) % ':');
  const auto parameter =
      (&name)[([&] { current = &parsed.parameters.emplace_back(); })] >> value >> registers;
  const auto ellipsis = with_span(x3::lit("..."), [&](Span) { parsed.variadic = true; });
  const auto parameters = with_span('(' >> -(parameter % ',' >> -(',' >> ellipsis)) >> ')', [&](Span) {
    parsed.routine = true;
    current = &parsed.head;
  });
  const auto declaration =
      -x3::lexeme["extern" >> x3::char_(" \t")] >> value >> -(x3::lit("PROGMEM") | "EEMEM" | parameters) >>
      registers >> -('=' >> with_span(name, [&](Span span) { parsed.label = span; })) >> -x3::lit(';');

  const char* position = text.data();
  const char* end = text.data() + text.size();
  const bool matched = x3::phrase_parse(position, end, x3::omit[declaration], x3::char_(" \t\r\n"));
  return matched && position == end ? nullptr : std::max(position, furthest);
}

void add_parameters(Declaration& declaration, std::vector<Words> parameters) {
  for (Words& words : parameters) {
    const bool array = words.array;
    Value& parameter = declaration.parameters.emplace_back(to_value(std::move(words)));
    if (array) parameter.size = 2;
  }
  if (declaration.parameters.size() == 1 && declaration.parameters[0].text == "void" &&
      declaration.parameters[0].registers.empty()) {
    declaration.parameters.clear();
  }
}

std::nullopt_t refuse(Diagnostics& diagnostics, Span place, std::string_view reason) {
  diagnostics.report(Check::bad_declaration, place, "{}", reason)
      .help("write a name, 'volatile uint8_t ticks' or 'uint16_t square(uint8_t n @ r17) @ r3:r4'");
  return std::nullopt;
}

}  // namespace

std::optional<Declaration> parse_declaration(Span text, Diagnostics& diagnostics) {
  Parsed parsed;
  if (const char* stop = parse(text, parsed); stop != nullptr || text.empty()) {
    const Span rest = stop == nullptr ? text : text.substr(static_cast<std::size_t>(stop - text.data()));
    if (trim(rest).empty()) return refuse(diagnostics, rest, "the declaration is incomplete");
    return refuse(diagnostics, trim(rest),
                  fmt::format("cannot read the declaration from '{}' on", trim(rest)));
  }

  Declaration declaration{.text = trim(text), .variadic = parsed.variadic};
  const Words& head = parsed.head;
  if (head.words.size() == 1 && head.text == head.words[0] && !parsed.routine && head.registers.empty()) {
    declaration.name = head.words[0];
  } else {
    declaration.form = parsed.routine ? Declaration::Form::routine : Declaration::Form::variable;
    declaration.array = head.array;
    declaration.elements = head.elements;
    declaration.value = to_value(head);
    declaration.name = declaration.value.name;
  }
  if (declaration.name.empty() || is_keyword(declaration.name)) {
    return refuse(diagnostics, declaration.text, "the declaration needs both a type and a name");
  }
  declaration.label = parsed.label.empty() ? declaration.name : parsed.label;
  if (!parsed.routine) {
    if (declaration.value.size == 0U) return refuse(diagnostics, head.text, "a variable cannot be void");
    return declaration;
  }

  if (head.array || head.function_pointer) {
    return refuse(diagnostics, head.text, "a routine cannot return this; use a plain pointer");
  }
  declaration.value.text = trim(join(head.text.substr(0, 0), declaration.name.substr(0, 0)));
  add_parameters(declaration, std::move(parsed.parameters));
  for (const Value& parameter : declaration.parameters) {
    if (parameter.size == 0U) return refuse(diagnostics, parameter.text, "a parameter cannot be void");
  }
  return declaration;
}

std::string c_text(const Declaration& declaration) {
  if (declaration.form != Declaration::Form::routine) return std::string(declaration.value.text);
  std::string parameters;
  for (const Value& parameter : declaration.parameters) {
    parameters += fmt::format("{}{}", parameters.empty() ? "" : ", ", parameter.text);
  }
  const Span result = declaration.value.text;
  return fmt::format("{}{}{}({}{})", result, result.ends_with('*') ? "" : " ", declaration.name,
                     parameters.empty() ? "void" : parameters, declaration.variadic ? ", ..." : "");
}

}  // namespace avrasm::link
