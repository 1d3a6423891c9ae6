// Lets a host compile the bulk of the library once, instead of in each unit that uses it.
//
// Nearly all of a pass is independent of the IR's type, and lies behind a function marked HOPLITE_DECL. By default its
// header ends by including the definition, inline. With HOPLITE_SEPARATE_COMPILATION defined in every unit it doesn't.
// The target hoplite::compiled then supplies it; without CMake, one unit includes the headers of compiled/.
#pragma once

#ifdef HOPLITE_SEPARATE_COMPILATION
#define HOPLITE_DECL
#else
#define HOPLITE_DECL inline
#endif
