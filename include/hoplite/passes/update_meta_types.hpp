// The path under which release 0.1 has these types.
#pragma once

#include <hoplite/passes/update_meta/types.hpp>
