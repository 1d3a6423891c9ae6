// The traits of the shipped operators.
#include "support/catch.hpp"
#include "support/ops.hpp"

namespace dialects_tests {

using namespace hoplite;

namespace {

const op_info& shipped(std::string_view name) { return hoplite_test::ops()[hoplite_test::ops().at(name)]; }
std::string_view name_of(op_id id) { return id ? hoplite_test::ops()[id].name : "(none)"; }

}  // namespace

TEST_CASE("a higher-order operator is cacheable only where it says so") {
  const auto cacheable = [](const std::string& name) { return shipped("higher_order::" + name).cacheable; };
  for (const char* name :
       {"cond", "while_loop", "while_loop_stack_output", "scan", "associative_scan", "map_impl", "foreach_map",
        "invoke_quant", "invoke_quant_packed", "control_deps", "invoke_subgraph", "flex_attention",
        "flex_attention_backward", "auto_functionalized", "auto_functionalized_v2"}) {
    INFO(name);
    CHECK(cacheable(name));
  }
  for (const char* name : {"wrap", "tag_activation_checkpoint", "wrap_activation_checkpoint", "with_effects",
                           "out_dtype", "print", "call_torchbind", "inline_asm_elementwise", "local_map_hop"}) {
    INFO(name);
    CHECK_FALSE(cacheable(name));
  }
  CHECK(shipped("higher_order::triton_kernel_wrapper_mutation").def.cacheable_with == "source, configs, constants");
}

TEST_CASE("the shipped table fills every role") {
  for (std::size_t each = 1; each < detail::role_count; ++each) {
    INFO("role " << each);
    CHECK(hoplite_test::ops().find(static_cast<role>(each)));
  }
}

TEST_CASE("the shipped table says what PyTorch's schemas leave out") {
  const auto alias = [](std::string_view name) { return shipped(name).aliases[0].kind; };
  for (const char* name : {"aten::reshape", "aten::contiguous", "aten::to.dtype", "aten::type_as", "aten::dropout"}) {
    INFO(name);
    CHECK(alias(name) == result_alias::maybe);
  }
  CHECK(alias("aten::_unsafe_view") == result_alias::view);
  CHECK(alias("_c10d_functional::wait_tensor") == result_alias::view);
  CHECK(alias("aten::add_.Tensor") == result_alias::same);
  CHECK(alias("aten::_to_copy") == result_alias::fresh);
  CHECK((shipped("aten::einsum").def.opaque && shipped("aten::resize_").def.opaque));
  CHECK((shipped("aten::rand").has_effect && shipped("_c10d_functional::all_reduce").has_effect));

  const op_info& norm = shipped("aten::native_batch_norm");
  std::vector<argument> call = norm.defaults;
  for (const bool training : {false, true}) {
    call[norm.position_of("training")] = argument::boolean(training);
    CHECK(norm.writes(call, norm.position_of("running_var")) == training);
    CHECK_FALSE(norm.writes(call, norm.position_of("weight")));
  }

  CHECK(name_of(shipped("aten::_unsafe_index_put").in_place) == "aten::index_put_");
  CHECK(name_of(shipped("aten::index_put_").pure) == "aten::index_put");
  CHECK(name_of(shipped("aten::_native_batch_norm_legit").pure) == "aten::_native_batch_norm_legit_functional");
  CHECK(name_of(shipped("aten::mm.out").pure) == "aten::mm");
  CHECK(name_of(shipped("aten::diagonal").scatter) == "aten::diagonal_scatter");
  CHECK(name_of(shipped("aten::t_").view) == "aten::t");
  CHECK(name_of(shipped("aten::dropout").in_place) == "(none)");
}

}  // namespace dialects_tests
