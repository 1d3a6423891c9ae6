// As main.cpp, with the passes, the reader and the operators from hoplite::compiled.
#include <fstream>
#include <hoplite/dialects/shipped.hpp>
#include <hoplite/hoplite.hpp>
#include <hoplite/text/reader.hpp>
#include <iostream>
#include <sstream>

int main(int count, char** arguments) {
  if (count != 2) return 2;
  std::ostringstream text;
  text << std::ifstream(arguments[1]).rdbuf();
  hoplite::module read = hoplite::read_graph(text.str(), hoplite::shipped_ops(), arguments[1]);
  const auto pure = hoplite::functionalize(read.graph, read.ops, {.inputs = read.inputs});
  const auto plan = hoplite::reinplace(read.graph, read.ops, {.inputs = read.inputs});
  std::cout << pure.rewritten << " writes made pure, " << plan.kept_copies.size() << " copies kept\n";
  return pure.rewritten > 0 && plan.kept_copies.empty() ? 0 : 1;
}
