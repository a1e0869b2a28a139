% Real arguments outside a function's real domain, and other errors that depend on device data.

%!function assert_host_value(f, x)
%!  ## Unlike same_as_host, this accepts no gpulab:complexResult.
%!  expected = f(x);
%!  actual = gather(f(gpuArray(x)));
%!  assert(class(actual), class(expected));
%!  assert(actual, expected, 32 * eps(class(x)) * max(1, min(abs(expected), 1e6)));
%!endfunction

%!function assert_raised_once(result, pattern, expected)
%!  fail('gather(result)', pattern);
%!  assert(gather(result), expected);
%!endfunction

%!test
%! functions = {@sqrt, @log, @log2, @log10, @log1p, @asin, @acos, @acosh, @atanh, @gammaln, @asec, @acsc, @asech, @acoth, ...
%!              @acosd, @asind, @asecd, @acscd, @(x) x .^ 0.5, @(x) x .^ -1.5, @(x) x .^ 0.3, @(x) (-2) .^ x, @(x) x .^ (x / 2)};
%! for type = scaled({'double', 'single'}, {'double'})
%!   x = cast([-7.25 -2.5 -1.25 -0.5 0.25 0.75 1.5 3.25], type{1});
%!   for f = functions
%!     assert_host_value(@(x) [real(f{1}(x)), imag(f{1}(x)), abs(f{1}(x)), angle(f{1}(x))], x);
%!   end
%! end
%! for f = functions(1:9)
%!   assert_host_value(@(x) [real(f{1}(x)), imag(f{1}(x))], [-Inf -1 0 1 1 + 1e-15 Inf NaN]);
%! end
%! assert_host_value(@(x) real(sqrt(x(x < 2))), [-4 1 9 0.25]);
%! assert_host_value(@(x) arrayfun(@(v) imag(sqrt(v)), x), [-4 1 9]);
%! assert_host_value(@(x) real(x' .^ x), [-0.5 1.5 2]);

%!test
%! ## The result does not depend on where the list of pending operations is cut.
%! x = gpuArray([4 -1]);
%! total = 0;
%! for k = 1:400, total = total + real(sqrt(x)) + abs(x .^ 1.5); if mod(k, 7) == 0, total = total + 0; end, end
%! assert(gather(total), 400 * [10 1]);

%!test
%! x = gpuArray(linspace(-2, 2, 1000));
%! wait(gpuDevice());
%! gpuStats('reset');
%! y = real(sqrt(x)) + real(acos(x)) + abs(log(x));
%! wait(gpuDevice());
%! assert([gpuStats().kernels, gpuStats().bytesToHost], [1 0]);
%! assert(gather(real(x(501:end) .^ 0.5)), gather(x(501:end) .^ 0.5));

%!test
%! for f = {@(x) x(1) ^ 0.5, @(x) sum(x) ^ x(2), @(x) (-8) ^ x(2), @(x) x(2) ^ 0.5}
%!   assert_host_value(f{1}, [-4 0.25]);
%! end
%! assert(isreal(gpuArray(4) ^ 0.5));

%!test
%! x = gpuArray([4 -1 9]);
%! assert_raised_once(sqrt(x), 'sqrt', [2 NaN 3]);
%! assert_raised_once(x .^ 0.5, 'power', [2 NaN 3]);
%! assert_raised_once(realsqrt(single(x)), 'realsqrt', single([2 NaN 3]));
%! assert_raised_once(int8(sqrt(x)), 'sqrt', int8([2 0 3]));
%! assert_raised_once(sqrt(x) + sqrt(-x), 'sqrt', NaN(1, 3));
%! assert_raised_once(x(gpuArray([3 4 1.5])), 'index', [9 NaN NaN]);
%! assert_raised_once(uint8([x; x])(gpuArray([1 3]), gpuArray([3 0 1])), 'index', uint8([9 0 4; 0 0 0]));
%! assert_raised_once(logical(x ./ [1 NaN 1]), 'NaN', [true false true]);
%! assert_raised_once(mod(x + [0 1i 0], 5), 'complex', [4 NaN 4]);
%! assert_raised_once(sqrt(gpuArray([-1, ones(1, 5000)])), 'sqrt', [NaN, ones(1, 5000)]);

%!test
%! ## One failure is reported once, through whichever result is read first. A new failure is reported again.
%! x = gpuArray([4 -1 9]);
%! y = sqrt(x);
%! z = cumsum(y);
%! assert_raised_once(z, 'sqrt', [2 NaN NaN]);
%! assert(gather(y + 1), [3 NaN 4]);
%! assert_raised_once(y + sqrt(x), 'sqrt', [4 NaN 6]);
%! assert(gather(sum(isnan(y))), 1);

%!test
%! ## wait and whos do not consume the error.
%! x = gpuArray([4 -1 9]);
%! selected = x(sqrt(x) > 2);
%! wait(gpuDevice());
%! listing = whos('selected');
%! fail('numel(selected)', 'sqrt');
%! assert(gather(selected), 9);

%!test
%! ## A failed element of a permutation is checked when it is used as an index.
%! [~, order] = sort(gpuArray([3 1 2]));
%! indices = order(gpuArray([1 7]));
%! assert_raised_once(indices, 'index', [2 NaN]);
%! assert_raised_once(order(indices), 'index', [3 NaN]);
