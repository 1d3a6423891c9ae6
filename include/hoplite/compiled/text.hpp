// As compiled/passes.hpp, for the reader and the printer, which need exceptions.
#pragma once

#include <hoplite/text/detail/print/printer_impl.hpp>
#include <hoplite/text/detail/read/reader_impl.hpp>
