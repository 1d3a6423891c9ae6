// expect: hoplite: ir_traits<G> lacks `erase`
// expect: toy::function
#ifndef REPAIRED
#define TOY_WITHOUT_ERASE
#endif
#include <hoplite/passes/functionalize.hpp>

#include "../guest/toy_ir.hpp"

void make_pure(toy::function& f, const hoplite::op_table& ops) { hoplite::functionalize(f, ops); }
