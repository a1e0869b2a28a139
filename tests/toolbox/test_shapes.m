% Creation, rearrangement and pages.

%!shared every
%! rand('state', 2);
%! every = awkward_inputs('all');

%!test
%! sweep({@flip, @(x) flip(x, 2), @(x) flip(x, 5), @fliplr, @flipud, @rot90, @(x) rot90(x, 2), @(x) rot90(x, -1), @fftshift, ...
%!        @ifftshift, @(x) fftshift(x, 2), @(x) ifftshift(x, 3)}, every);
%! sweep({@shiftdim, @(x) shiftdim(x, 1), @(x) shiftdim(x, 5), @(x) shiftdim(x, -2)}, every, 'results', 2);

%!test
%! filled = every(~cellfun('isempty', every));
%! sweep({@(x) repelem(x, 2), @(x) repelem(x, 2, 3), @(x) repelem(x, 1, 2, 2), @(x) repelem(x, mod(1:rows(x), 3), 2)}, filled);
%! sweep({@repelem}, {{1:4, [2 0 1 3]}, {(1:3)', [1 1 2]}, {1:3, [1 2]}}, 'device', 1:2);

%!test
%! sweep({@diag, @(x) diag(x, 1), @(x) diag(x, -2), @(x) diag(x, 9), @tril, @triu, @(x) tril(x, -1), @(x) triu(x, 2)}, every);
%! sweep({@trace, @(x) kron(x, [1 2; 3 4; 5 6]), @(x) kron(single([1 2]), x, [1; 2])}, every, 'ulps', 4, 'scale', 'max', ...
%!       'fallback', @(x) ~ismatrix(x));
%! sweep({@(x) cross(x, flip(x)), @(x) cross(x, x .* x, 2)}, every, 'ulps', 4, 'scale', 'max');

%!test
%! sweep({@(k) ind2sub([3 4 2], k), @(k) ind2sub([6 4], k)}, {1:24, int8([1 24; 7 8]), zeros(0, 2), 0, 1.5}, 'results', 3);
%! same_as_host(@(k) ind2sub([6 4], k), {25}, 'results', 3);
%! sweep({@(k) ind2sub([3 4 2], k)}, {1:24}, 'results', 2);

%!test
%! for given = {{}, {3}, {2, 4}, {[3 1]}, {0}, {-1}, {2, 'int8'}, {2, 3, 'logical'}, {3, 'single'}}
%!   assert(gather(eye(given{1}{:}, 'gpuArray')), full(eye(given{1}{:})));
%! end
%! assert(gather(eye(2, 'like', gpuArray(single(1)))), single([1 0; 0 1]));

%!test
%! ranges = {{0, 0.1, 1}, {0, 0.1, 0.3}, {1, -0.3, -2}, {1.8, 0.05, 1.9}, {1.85, 0.05, 1.9}, {0.5, 4}, {3, 1}, {1, 0, 2}, {1, 2.5}, ...
%!           {5, -1, 1}, {single(0), 0.1, 1}, {int8(1), 2, 9}, {1, uint8(4)}, {0, 1 / 3, 1}, {-1, 2 / 49, 1}, {2, 2}};
%! for k = 1:scaled(200, 5), ranges{end + 1} = {randi(20) / 10, randi(9) / 100, randi(40) / 10}; end
%! sweep({@colon}, ranges, 'ulps', 1);

%!test
%! ends = {{0, 1}, {-1, 1, 5}, {0.1, 0.7, 6}, {single(1), 3, 4}, {1i, 2, 3}, {[1; 2], 3, 4}, {[1 2], [3 5], 3}, {0, 1, 1}, {0, 1, 0}, ...
%!         {0, 1, 2.7}, {Inf, Inf, 3}, {-Inf, Inf, 3}, {int8(1), 3, 3}, {1, pi, 4}, {[1 2], [1 2 3], 2}};
%! sweep({@linspace}, ends, 'ulps', 2, 'scale', 1);
%! sweep({@logspace}, ends, 'ulps', 32);
%! assert(gather(linspace(gpuArray(-3), 3, 1001)), -fliplr(gather(linspace(gpuArray(-3), 3, 1001))));

%!test
%! a = int8([1 2 3; 4 5 6]);
%! on_both(@padarray, {a, [1 0]}, {int8([0 0 0; 1 2 3; 4 5 6; 0 0 0])});
%! on_both(@padarray, {a, [0 1], 7, 'post'}, {int8([1 2 3 7; 4 5 6 7])});
%! on_both(@padarray, {a, [0 0 1], 'pre'}, {cat(3, 0 * a, a)});
%! on_both(@padarray, {a, [1 2], 'replicate'}, {a([1 1 2 2], [1 1 1 2 3 3 3])});
%! on_both(@padarray, {a, [3 1], 'circular', 'pre'}, {a([2 1 2 1 2], [3 1 2 3])});
%! on_both(@padarray, {a, [0 4], 'symmetric'}, {a(:, [3 3 2 1 1 2 3 3 2 1 1])});
%!error <must not be negative> padarray(1, -1)

%!function z = by_loop(f, x, y)
%!  [i, j] = ndgrid(1:max(size(x, 3), size(y, 3)), 1:max(size(x, 4), size(y, 4)));
%!  page = @(a, i, j) a(:, :, min(i, end), min(j, end));
%!  z = arrayfun(@(i, j) f(page(x, i, j), page(y, i, j)), i, j, 'UniformOutput', false);
%!  z = reshape(cat(3, z{:}), [size(z{1}), size(i)]);
%!endfunction

%!test
%! for type = {'double', 'complex single'}
%!   for sizes = {{[2 3 4], [3 2 4]}, {[4 7 3], [7 2 3]}, {[4 7], [7 2 3]}, {[4 7 3], [7 2]}, {[2 6 3], [6 2 1 2]}, {[1 1 2], [3 2 2]}}
%!     x = sample(type{1}, sizes{1}{1});
%!     y = sample('double', sizes{1}{2});
%!     z = {by_loop(@mtimes, x, y)};
%!     on_both(@pagemtimes, {x, y}, z);
%!     on_both(@pagemtimes, {pagectranspose(x), 'ctranspose', pagetranspose(y), 'transpose'}, z);
%!   end
%! end
%! on_both(@pagectranspose, {x}, {conj(permute(x, [2 1 3]))});
%!error <nonconformant> pagemtimes(ones(2, 3, 2), ones(2, 3, 2))

%!test
%! x = sample('double', [3 3 2]) + 9 * full(eye(3));
%! y = sample('double', [3 3 1 2]);
%! for f = {@mtimes, @plus, @mldivide, @(a, b) trace(a * b)}
%!   on_both(@(x, y) pagefun(f{1}, x, y), {x, y}, {by_loop(f{1}, x, y)}, 1e-13);
%! end
%! on_both(@(x) pagefun(@transpose, x), {y}, {pagetranspose(y)});

%!test
%! folder = tempname();
%! mkdir(folder);
%! unwind_protect
%!   file = fopen(fullfile(folder, 'rms.m'), 'w');
%!   fputs(file, "function y = rms(x)\n y = 'the package';\nend\n");
%!   fclose(file);
%!   warning('off', 'Octave:shadowed-function', 'local');
%!   addpath(folder);
%!   assert(rms(1), 'the package');
%! unwind_protect_cleanup
%!   rmpath(folder);
%!   confirm_recursive_rmdir(false, 'local');
%!   rmdir(folder, 's');
%! end_unwind_protect

%!test sweep({@isdiag}, [awkward_inputs('few'), {eye(3), full(eye(2, 4)), [1 NaN; 0 1], [2 0 0], uint8(diag(1:3))}]);
