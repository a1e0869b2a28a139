// The loop around a Body with Fourier transforms in it, read by NVRTC as text after schedules.cuh.
// The threads of a line hold all of it in registers, from the first load to the last store.
//
// The arithmetic is that of radix 2, whatever the threads. Decimation in time makes the transform
// of real data exactly conjugate-symmetric. The inverse runs the same steps backwards, which makes
// its result exactly real for such data.

template <class T>
GPULAB_INLINE Complex<T> rotated(Complex<T> z, T cosine, T sine) {
  return {::fma(z.re, cosine, -(z.im * sine)), ::fma(z.re, sine, z.im * cosine)};
}

// Joins the transforms of length Apart * Run, of which a thread holds the frequencies k, k + Apart
// and so on, into ones twice as long; and so on for as far as the thread's values go.
template <bool Inverse, int Apart, int Run, class T, int Held>
GPULAB_INLINE void butterflies(Complex<T> (&held)[Held], int k, const Complex<T>* roots) {
  if constexpr (Run < Held) {
    if constexpr (Inverse) butterflies<true, Apart, 2 * Run>(held, k, roots);
    constexpr int kQuarter = (Run + 1) / 2;
    Complex<T> next[Held];
#pragma unroll
    for (int low = 0; low < Held / 2; ++low) {
      const int q = low % Run, high = low + Held / 2, even = 2 * low - q, odd = even + Run;
      Complex<T> z = Inverse ? subtract(held[even], held[odd]) : held[high];
      const bool on_axis = Apart == 1 && q % kQuarter == 0;
      if (on_axis && q > 0) z = Inverse ? Complex<T>{-z.im, z.re} : Complex<T>{z.im, -z.re};
      if (!on_axis) {
        Complex<T> root = roots[Apart * (Run + q % kQuarter) + k];
        if (q >= kQuarter) root = {root.im, -root.re};
        z = rotated(z, root.re, Inverse ? -root.im : root.im);
      }
      next[Inverse ? low : even] = Inverse ? add(held[even], held[odd]) : add(held[low], z);
      next[Inverse ? high : odd] = Inverse ? z : subtract(held[low], z);
    }
#pragma unroll
    for (int u = 0; u < Held; ++u) held[u] = next[u];
    if constexpr (!Inverse) butterflies<false, Apart, 2 * Run>(held, k, roots);
  }
}

// One thread's share of a line: the points `first`, first + kLineThreads and so on.
template <class Body>
struct LineShare {
  static constexpr int kHeld = Body::kHeld, kLineThreads = Body::kLength / kHeld;
  static constexpr int kLines = Body::kThreads / kLineThreads;
  static constexpr int kLinesAtOnce = kLines / Body::kTurns;
  using Value = typename Body::Transformed;
  // Values pass through shared memory a word at a time, and lines in turns, so that they fit.
  using Word = typename Body::Word;

  const int first = Body::kIsStrided ? threadIdx.x / kLines : threadIdx.x % kLineThreads;
  const int line = Body::kIsStrided ? threadIdx.x % kLines : threadIdx.x / kLineThreads;
  Value held[kHeld];

  // The padding spreads the threads over the banks.
  static constexpr int slot(int point) {
    return (point + point / kHeld) * (Body::kIsStrided ? kLinesAtOnce : 1);
  }

  static GPULAB_INLINE Word* shared_words() {
    __shared__ Word words[(Body::kLength + kLineThreads) * kLinesAtOnce];
    return words;
  }

  GPULAB_INLINE void exchange(int to, int to_step, int from, int from_step) {
    Word* own = shared_words() + line % kLinesAtOnce * (Body::kIsStrided ? 1 : slot(Body::kLength));
    Word parts[kHeld][sizeof(Value) / sizeof(Word)];
    memcpy(parts, held, sizeof held);
#pragma unroll
    for (int pass = 0; pass < sizeof(Value) / sizeof(Word) * Body::kTurns; ++pass) {
      const int part = pass / Body::kTurns;
      const bool my_turn = Body::kTurns == 1 || line / kLinesAtOnce == pass % Body::kTurns;
      __syncthreads();
#pragma unroll
      for (int u = 0; u < kHeld; ++u) {
        if (my_turn) own[slot(to) + slot(u * to_step)] = parts[u][part];
      }
      __syncthreads();
#pragma unroll
      for (int u = 0; u < kHeld; ++u) {
        if (my_turn) parts[u][part] = own[slot(from) + slot(u * from_step)];
      }
    }
    memcpy(held, parts, sizeof held);
  }

  // The steps between transforms of length Done and the whole.
  template <bool Inverse, int Done = 1>
  GPULAB_INLINE void transform(const Value* roots) {
    if constexpr (Done >= kLineThreads) {
      butterflies<Inverse, kLineThreads, Done / kLineThreads>(held, first, roots);
    } else {
      const int k = first % Done, joined = (first - k) * kHeld + k;
      if constexpr (!Inverse) {
        butterflies<false, Done, 1>(held, k, roots);
        exchange(joined, Done, first, kLineThreads);
      }
      transform<Inverse, Done * kHeld>(roots);
      if constexpr (Inverse) {
        exchange(first, kLineThreads, joined, Done);
        butterflies<true, Done, 1>(held, k, roots);
      }
    }
  }
};

// A stage is the element-wise work before a transform, or after the last.
template <class Body, class Index, int Stage, class Args>
GPULAB_INLINE void run_stages(const Args& args, LineShare<Body>& share, Index line,
                              typename Body::Point (&points)[Body::kHeld],
                              typename Body::Faults& faults) {
  constexpr int kHeld = Body::kHeld, kBatch = Body::kUnroll < kHeld ? Body::kUnroll : kHeld;
  const Geometry& g = args.geometry;
  if (line < g.line_count) {
    Index outer = line;
    const Index inner = Body::kIsStrided ? peel(outer, g.inner) : 0;
#pragma unroll
    for (int batch = 0; batch < kHeld; batch += kBatch) {
#pragma unroll
      for (int u = batch; u < batch + kBatch; ++u) {
        points[u] = Body::template load<false, Stage>(
            args, inner, share.first + u * share.kLineThreads, outer, points[u]);
      }
#pragma unroll
      for (int u = batch; u < batch + kBatch; ++u) {
        points[u].transformed = share.held[u];
        Body::template compute<Stage>(args, points[u], faults);
        share.held[u] = points[u].transformed;
      }
#pragma unroll
      for (int u = batch; u < batch + kBatch; ++u) Body::template store<Stage>(args, points[u]);
    }
  }
  if constexpr (Stage < Body::kTransforms) {
    share.template transform<(Body::kInverses >> Stage & 1) != 0>(
        static_cast<const typename Body::Transformed*>(g.roots));
    // A real result has imaginary parts of +0, never -0.
#pragma unroll
    for (int u = 0; u < kHeld; ++u) share.held[u].im += 0;
    run_stages<Body, Index, Stage + 1>(args, share, line, points, faults);
  }
}

template <class Body, class Index, class Args>
GPULAB_INLINE void fourier(const Args& args) {
  LineShare<Body> share;
  typename Body::Point points[Body::kHeld];
  typename Body::Faults faults = {};
  const Index block = args.geometry.backwards ? gridDim.x - 1 - blockIdx.x : blockIdx.x;
  run_stages<Body, Index, 0>(args, share, block * share.kLines + share.line, points, faults);
  Body::report(args, faults);
}
