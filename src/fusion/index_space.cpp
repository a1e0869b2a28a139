#include "fusion/index_space.h"

#include <algorithm>

namespace gpulab::fusion {
namespace {

int64_t floor_div(int64_t a, int64_t b) { return a / b - (a % b != 0 && (a < 0) != (b < 0)); }

// The least and greatest of term.at(x) for x within `bounds`.
std::pair<int64_t, int64_t> range_of(const ir::Term& term, ir::Interval bounds) {
  const int64_t last = bounds.end - 1, edge = std::clamp(term.wrap, bounds.begin, last);
  return std::minmax({term.at(bounds.begin), term.at(last), term.at(edge),
                      term.at(std::max(edge - 1, bounds.begin))});
}

// The offsets that a place reaches, leaving out the axes that move by multiples of `period`.
std::pair<int64_t, int64_t> reach(const IndexSpace::Place& place, int64_t period) {
  std::pair<int64_t, int64_t> range = {place.offset, place.offset};
  for (const auto& [term, bounds] : place.axes) {
    if (period != 0 && term.stride % period == 0 && term.jump % period == 0) continue;
    const auto [low, high] = range_of(term, bounds);
    range = {range.first + low, range.second + high};
  }
  return range;
}

bool are_disjoint(const IndexSpace::Place& a, const IndexSpace::Place& b) {
  const auto apart = [&](int64_t period) {
    const auto [a_low, a_high] = reach(a, period);
    const auto [b_low, b_high] = reach(b, period);
    if (period == 0) return a_high < b_low || b_high < a_low;
    const int64_t gap = b_low - a_low - floor_div(b_low - a_low, period) * period;
    return gap > a_high - a_low && gap + (b_high - b_low) < period;
  };
  return apart(0) || std::ranges::any_of(a.axes, [&](const IndexSpace::Coordinate& coordinate) {
           return apart(std::abs(coordinate.term.stride));
         });
}

}  // namespace

Mapping& Mapping::add(int64_t extent, ir::Term term) {
  if (extent == 1) return *this;
  if (!axes.empty() && axes.back().term.jump == 0 &&
      term.stride == axes.back().term.stride * axes.back().extent) {
    Axis& last = axes.back();
    last.term = {last.term.stride, term.wrap * last.extent, term.jump};
    last.extent *= extent;
  } else {
    axes.push_back({extent, term});
  }
  return *this;
}

int64_t Mapping::count() const {
  int64_t count = 1;
  for (const Axis& axis : axes) count *= axis.extent;
  return count;
}

int64_t Mapping::repeats() const {
  int64_t repeats = 1;
  for (const Axis& axis : axes) repeats *= axis.term.stride == 0 ? axis.extent : 1;
  return repeats;
}

void IndexSpace::reset(const Lines& lines) {
  extents_.clear();
  groups_.clear();
  places_.resize(2);
  for (Place& place : places_) place.axes.clear();
  const int64_t extents[] = {lines.inner, lines.length, lines.outer};
  int64_t stride = 1;
  for (uint8_t group = 0; group < 3; ++group) {
    const int64_t extent = extents[group];
    if (extent == 1 && !(group == 1 && lines.points() == 1)) continue;
    extents_.push_back(extent);
    groups_.push_back(group);
    places_[kIdentity].axes.push_back({{extent > 1 ? stride : 0}, {0, extent}});
    places_[kUniform].axes.push_back({{}, {0, extent}});
    stride *= extent;
  }
}

std::array<uint8_t, 3> IndexSpace::axes_by_group() const {
  std::array<uint8_t, 3> counts = {};
  for (const uint8_t group : groups_) ++counts[group];
  return counts;
}

int IndexSpace::intern(Place place) {
  const auto found = std::find(places_.begin(), places_.end(), place);
  if (found != places_.end()) return int(found - places_.begin());
  places_.push_back(std::move(place));
  return int(places_.size()) - 1;
}

int IndexSpace::element(int64_t offset) { return intern({offset, places_[kUniform].axes}); }

int IndexSpace::along_line() {
  Place place = places_[kUniform];
  int64_t stride = 1;
  for (int axis = 0; axis < rank(); ++axis) {
    if (groups_[axis] == 1)
      place.axes[axis].term.stride = std::exchange(stride, stride * extents_[axis]);
  }
  return intern(std::move(place));
}

bool IndexSpace::split(int axis, int64_t lower) {
  if (lower <= 1 || lower >= extents_[axis] || extents_[axis] % lower != 0) return false;
  for (const Place& place : places_) {
    const auto& [term, bounds] = place.axes[axis];
    if (term.wrap % lower != 0 || bounds.begin % lower != 0 || bounds.end % lower != 0)
      return false;
  }
  for (Place& place : places_) {
    const auto [term, bounds] = place.axes[axis];
    place.axes[axis] = {{term.stride * lower, term.wrap / lower, term.jump},
                        {bounds.begin / lower, bounds.end / lower}};
    place.axes.insert(place.axes.begin() + axis, Coordinate{{term.stride}, {0, lower}});
  }
  extents_[axis] /= lower;
  extents_.insert(extents_.begin() + axis, lower);
  groups_.insert(groups_.begin() + axis, uint8_t(groups_[axis]));
  return true;
}

// Succeeds if every axis moves along one dimension only, without running off its end.
bool IndexSpace::decompose(int place, Small<Dimension>& dimensions, Small<Move>& moves) {
  const Place& from = places_[place];
  int64_t corner = from.offset;
  for (const auto& [term, bounds] : from.axes) corner += term.at(bounds.begin);
  for (Dimension& dimension : dimensions) {
    const int64_t first = corner == 0 ? 0 : corner / dimension.stride % dimension.extent;
    dimension = {dimension.extent, dimension.stride, first, first, first};
  }
  moves.assign(rank(), {});
  for (int axis = 0; axis < rank(); ++axis) {
    const auto [term, bounds] = from.axes[axis];
    const int64_t points = bounds.end - bounds.begin;
    const bool wraps = term.jump != 0 && term.wrap > bounds.begin && term.wrap < bounds.end;
    if (points == 1 || (term.stride == 0 && !wraps)) continue;
    if (dimensions.empty() || term.stride == 0) return false;
    int along = int(dimensions.size()) - 1;
    while (along > 0 && dimensions[along].stride > std::abs(term.stride)) --along;
    Dimension& dimension = dimensions[along];
    if (term.stride % dimension.stride != 0 || (wraps && term.jump % dimension.stride != 0))
      return false;
    ir::Term step = {term.stride / dimension.stride};
    if (wraps) step = {step.stride, term.wrap - bounds.begin, term.jump / dimension.stride};
    const auto [low, high] = range_of(step, {0, points});
    if (high - low >= dimension.extent) {
      return dimension.extent % step.stride == 0 &&
             split(axis, dimension.extent / std::abs(step.stride)) &&
             decompose(place, dimensions, moves);
    }
    dimension.lowest += low;
    dimension.highest += high;
    if (dimension.lowest < 0 || dimension.highest >= dimension.extent) return false;
    moves[axis] = {along, low, high, step};
    if (dimension.mover < 0 || std::abs(step.stride) > std::abs(moves[dimension.mover].term.stride))
      dimension.mover = axis;
  }
  return true;
}

// How many steps the dimension's main mover takes to cross `edge`, if the other axes do not matter.
std::optional<int64_t> IndexSpace::crossing(const Dimension& dimension, const Small<Move>& moves,
                                            int64_t edge) {
  const Move& move = moves[dimension.mover];
  const int64_t step = move.term.stride;
  const auto steps_from = [&](int64_t start) {
    return step > 0 ? -floor_div(start - edge, step) : floor_div(start - edge, -step) + 1;
  };
  const int64_t steps = steps_from(dimension.lowest - move.low);
  if (move.term.jump != 0 || steps != steps_from(dimension.highest - move.high))
    return std::nullopt;
  return steps;
}

IndexSpace::Place IndexSpace::rebase(int place, const Small<Dimension>& dimensions,
                                     const Small<Move>& moves, const Small<int64_t>& strides,
                                     int64_t offset) const {
  Place result = {offset, places_[place].axes};
  for (size_t k = 0; k < dimensions.size(); ++k) result.offset += dimensions[k].first * strides[k];
  for (int axis = 0; axis < rank(); ++axis) {
    auto& [term, bounds] = result.axes[axis];
    const auto& [dimension, low, high, step] = moves[axis];
    const int64_t stride = dimension < 0 ? 0 : strides[dimension];
    term = {step.stride * stride};
    if (step.jump != 0 && stride != 0)
      term = {term.stride, step.wrap + bounds.begin, step.jump * stride};
    result.offset -= term.stride * bounds.begin;
  }
  return result;
}

int IndexSpace::through(int place, const Mapping& mapping) {
  Small<Dimension> dimensions;
  Small<int64_t> strides;
  int64_t stride = 1;
  for (const Mapping::Axis& axis : mapping.axes) {
    dimensions.push_back({axis.extent, std::exchange(stride, stride * axis.extent)});
    strides.push_back(axis.term.stride);
  }
  Small<Move> moves;
  if (!decompose(place, dimensions, moves)) return kNotAffine;
  Place result = rebase(place, dimensions, moves, strides, mapping.offset);

  for (size_t k = 0; k < dimensions.size(); ++k) {
    const Dimension& dimension = dimensions[k];
    const ir::Term& source = mapping.axes[k].term;
    if (source.jump == 0 || dimension.highest < source.wrap) continue;
    if (dimension.lowest >= source.wrap) {
      result.offset += source.jump;
      continue;
    }
    const ir::Term& step = moves[dimension.mover].term;
    auto& [term, bounds] = result.axes[dimension.mover];
    // Two circular shifts make one.
    if (step.stride == 1 && step.jump == -dimension.extent &&
        source.jump == -source.stride * dimension.extent) {
      const bool past = dimension.first >= source.wrap;
      const int64_t wrap = bounds.begin + source.wrap - dimension.first + past * dimension.extent;
      term = wrap < bounds.end ? ir::Term{term.stride, wrap, source.jump} : ir::Term{term.stride};
      result.offset += past * source.jump;
      continue;
    }
    const std::optional<int64_t> steps = crossing(dimension, moves, source.wrap);
    if (!steps) return kNotAffine;
    term.wrap = bounds.begin + *steps;
    term.jump = step.stride > 0 ? source.jump : -source.jump;
    if (step.stride < 0) result.offset += source.jump;
  }
  return intern(std::move(result));
}

int IndexSpace::through(int place, const Window& window) {
  Small<Dimension> dimensions;
  Small<int64_t> strides;
  int64_t stride = 1, source_stride = 1, offset = 0;
  for (const WindowAxis& axis : window) {
    if (axis.extent > 1) {
      dimensions.push_back({axis.extent, std::exchange(stride, stride * axis.extent)});
      strides.push_back(source_stride);
    } else if (axis.shift < 0 || axis.shift >= axis.source_extent) {
      return kOutside;
    }
    offset += axis.shift * source_stride;
    source_stride *= axis.source_extent;
  }
  Small<Move> moves;
  if (!decompose(place, dimensions, moves)) return kNotAffine;
  Place result = rebase(place, dimensions, moves, strides, offset);

  const Dimension* next = dimensions.data();
  for (const WindowAxis& axis : window) {
    if (axis.extent == 1) continue;
    const Dimension& dimension = *next++;
    const int64_t begin = -axis.shift, end = axis.source_extent - axis.shift;
    if (dimension.highest < begin || dimension.lowest >= end) return kOutside;
    if (dimension.lowest >= begin && dimension.highest < end) continue;
    const auto to_begin = crossing(dimension, moves, std::max(begin, dimension.lowest));
    const auto to_end = crossing(dimension, moves, std::min(end, dimension.highest + 1));
    if (!to_begin || !to_end) return kNotAffine;
    ir::Interval& bounds = result.axes[dimension.mover].bounds;
    const auto [enter, leave] = std::minmax(*to_begin, *to_end);
    bounds = {bounds.begin + std::max<int64_t>(enter, 0),
              std::min(bounds.begin + leave, bounds.end)};
    if (bounds.begin >= bounds.end) return kOutside;
  }
  return intern(std::move(result));
}

bool IndexSpace::is_bounded(int place) const { return !same_bounds(place, kUniform); }

bool IndexSpace::same_terms(int a, int b) const {
  return std::ranges::equal(places_[a].axes, places_[b].axes, {}, &Coordinate::term,
                            &Coordinate::term);
}

bool IndexSpace::same_bounds(int a, int b) const {
  return std::ranges::equal(places_[a].axes, places_[b].axes, {}, &Coordinate::bounds,
                            &Coordinate::bounds);
}

bool IndexSpace::disjoint(int a, int b) const { return are_disjoint(places_[a], places_[b]); }

bool disjoint(const Mapping& a, const Mapping& b) {
  const auto as_place = [](const Mapping& mapping) {
    IndexSpace::Place place = {mapping.offset, {}};
    for (const auto& [extent, term] : mapping.axes) place.axes.push_back({term, {0, extent}});
    return place;
  };
  return are_disjoint(as_place(a), as_place(b));
}

bool compose(const Mapping& outer, const Mapping& inner, Mapping& composed) {
  static IndexSpace space;
  space.reset({1, outer.count(), 1});
  const int place = space.through(space.through(IndexSpace::kIdentity, outer), inner);
  if (place < 0) return false;
  composed = {space[place].offset, {}};
  for (int axis = 0; axis < space.rank(); ++axis) {
    composed.add(space.extents()[axis], space[place].axes[axis].term);
  }
  return true;
}

}  // namespace gpulab::fusion
