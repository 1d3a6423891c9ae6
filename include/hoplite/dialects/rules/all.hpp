// Every shape rule.
#pragma once

#include <hoplite/dialects/rules/attention.hpp>
#include <hoplite/dialects/rules/convolution.hpp>
#include <hoplite/dialects/rules/copies.hpp>
#include <hoplite/dialects/rules/counting.hpp>
#include <hoplite/dialects/rules/factories.hpp>
#include <hoplite/dialects/rules/foreach.hpp>
#include <hoplite/dialects/rules/forms.hpp>
#include <hoplite/dialects/rules/fourier.hpp>
#include <hoplite/dialects/rules/images.hpp>
#include <hoplite/dialects/rules/indexing.hpp>
#include <hoplite/dialects/rules/joins.hpp>
#include <hoplite/dialects/rules/like.hpp>
#include <hoplite/dialects/rules/linalg.hpp>
#include <hoplite/dialects/rules/losses.hpp>
#include <hoplite/dialects/rules/matmul.hpp>
#include <hoplite/dialects/rules/normalization.hpp>
#include <hoplite/dialects/rules/pointwise.hpp>
#include <hoplite/dialects/rules/reductions.hpp>
#include <hoplite/dialects/rules/reshapes.hpp>
#include <hoplite/dialects/rules/scalars.hpp>
#include <hoplite/dialects/rules/splits.hpp>
#include <hoplite/dialects/rules/views.hpp>
