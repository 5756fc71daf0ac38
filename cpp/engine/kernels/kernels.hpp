#pragma once

#include "engine/state/statistic.hpp"

/// The statistics that have a faster way through a whole array than row by row.
namespace windrow::engine::kernels {

void count(Piece& piece, const Request& request);
void sum(Piece& piece, const Request& request);
void mean(Piece& piece, const Request& request);
void min(Piece& piece, const Request& request);
void max(Piece& piece, const Request& request);
void variance(Piece& piece, const Request& request);
void standardDeviation(Piece& piece, const Request& request);
void quantile(Piece& piece, const Request& request);

}  // namespace windrow::engine::kernels
