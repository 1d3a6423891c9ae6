// As compiled/passes.hpp, for `shipped_ops()`.
#pragma once

#include <hoplite/dialects/detail/shipped_impl.hpp>
