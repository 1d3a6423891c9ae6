// Builds only if hoplite::redis brings hiredis's headers and library. It connects to nothing.
#include <hoplite/cache/redis_store.hpp>

int main() { redisFree(nullptr); }
