// As compiled/passes.hpp, for `run_cached`, which needs exceptions.
#pragma once

#include <hoplite/cache/detail/cached_passes_impl.hpp>
