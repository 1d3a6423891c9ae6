// Release 0.1 has this path, with nothing public in it.
#pragma once
