% Element-wise functions over element types and awkward values.

%!test
%! for type = element_types('all')
%!   for f = {@real, @imag, @conj, @floor, @ceil, @fix, @round, @isnan, @isinf, @isfinite, @logical, @double, @single, @complex}
%!     same_as_host(f{1}, {awkward(type{1})});
%!   end
%!   for f = {@abs, @sign, @arg}, same_as_host(f{1}, {awkward(type{1})}, 'ulps', 2); end
%! end

%!test
%! for from = element_types('real'), for to = element_types('real')(4:end)
%!   same_as_host(@cast, {awkward(from{1}), to{1}});
%! end, end
%! same_as_host(@round, {[0.49999999999999994, 2^52 + 1, -1.5]});
%! same_as_host(@int8, {[1i 2]});

%!test
%! for type = {'double', 'single'}
%!   x = awkward(type{1});
%!   x = x(abs(x) < 1e9 | ~isfinite(x));
%!   for f = {@exp, @expm1, @sin, @cos, @tan, @atan, @sinh, @cosh, @tanh, @asinh, @cbrt, @erf, @erfc}
%!     same_as_host(f{1}, {x}, 'ulps', 8);
%!   end
%!   for f = {@erfinv, @erfcinv}, same_as_host(f{1}, {x(x ~= 1e-20)}, 'ulps', 64); end
%!   for f = {@sqrt, @log, @log2, @log10, @log1p, @asin, @acos, @acosh, @atanh, @gamma, @gammaln}
%!     same_as_host(f{1}, {x(~isinf(x))}, 'ulps', 16, 'scale', 0.1);
%!     same_as_host(f{1}, {x(~isinf(x) & arrayfun(@(v) isreal(f{1}(v)), x))}, 'ulps', 16, 'scale', 0.1);
%!   end
%! end

%!test
%! for type = {'complex double', 'complex single'}
%!   for f = {@sqrt, @exp, @expm1, @log, @log2, @log10, @log1p, @sin, @cos, @tan, @sinh, @cosh, @tanh, ...
%!            @asin, @acos, @atan, @asinh, @acosh, @atanh}
%!     z = awkward(type{1});
%!     same_as_host(f{1}, {z(z ~= 1i)}, 'ulps', 16, 'scale', 1e-3);
%!   end
%! end

%!test
%! ## Checked through erfc, since Octave's own inverse loses digits in the tail.
%! q = [10 .^ -(0.1:0.7:300), 0.5:0.01:1.5];
%! y = gather(erfcinv(gpuArray(q)));
%! assert(abs(erfc(y) - q) <= 8 * eps * q .* (1 + 2 * y.^2));

%!test
%! same_as_host(@log10, {10 .^ (-20:22)});
%! same_as_host(@log10, {single(10 .^ (0:10))});
%! same_as_host(@log2, {2 .^ (-1074:1023)});
%! same_as_host(@log2, {single(2 .^ (-149:127))});
%! assert(gather(cbrt(gpuArray(-99:99) .^ 3)), -99:99);
%! assert(gather(gamma(gpuArray(1:19))), cumprod([1, 1:18]));
%! same_as_host(@(x) [exp(x), cos(x), log(x + 1), sin(x), cosh(x), erfc(x)], {[0 0]});
%! same_as_host(@hypot, {[3 5 3e200 Inf], [4 12 0 NaN]});
%! same_as_host(@abs, {[3e-200 + 4e-200i, 3e200 - 4e200i]}, 'ulps', 2);

%!test
%! types = element_types('real');
%! for pair = [types, types, {'int8', 'double', 'int8'}; types, repmat({'double'}, size(types)), {'int16', 'uint8', 'uint8'}]
%!   inputs = {awkward(pair{1}), awkward(pair{2}).'};
%!   for f = {@min, @max}, same_as_host(f{1}, inputs); end
%!   ## Octave itself traps on intmin divided by -1.
%!   if isinteger(inputs{1}), inputs{1} = inputs{1}(inputs{1} > intmin(pair{1})); end
%!   for f = {@mod, @rem}, same_as_host(f{1}, inputs); end
%! end
%! for f = {@hypot, @atan2}, same_as_host(f{1}, {awkward('double'), awkward('single').'}, 'ulps', 4); end
%! for f = {@min, @max}, same_as_host(f{1}, {[1i; -2; 3 + 4i], [0.5i, -7]}); end

%!test
%! y = ifft(fft(gpuArray([-3 1 2 0])));
%! assert(~isreal(y));
%! assert(gather([max(y), min(y), sort(y), y < 0, mod(y, 2)]), [2, -3, -3 0 1 2, 1 0 0 0, 1 1 0 0]);

%!test
%! sweep({@(x) merge(x == x(:, end:-1:1, :), x, x(:, end:-1:1, :)), @(x) ifelse(true, x, 1), @(x) merge(isnan(x), cast(0, 'like', x), x)}, ...
%!       awkward_inputs('few'), 'fallback', @islogical);
%! sweep({@im2double}, awkward_inputs('all'));
%! same_as_host(@merge, {[1 0 2], 1i, [1 2 3]});
%! same_as_host(@merge, {[true false], [1; 2], 3});

%!test
%! for x = [-1e-300, -0.5, -2.5, -1e15 - 0.5]
%!   fail('gather(gammaln(gpuArray([1 x])))', 'complex');
%! end
%! same_as_host(@gammaln, {[-1.5, -3.25, -1, -2, -Inf, -1e300, NaN]}, 'ulps', 16);
%! assert(isreal(gather(gammaln(gpuArray([-1.5, -3.25, -1, -2, -Inf, -1e300, NaN])))));
