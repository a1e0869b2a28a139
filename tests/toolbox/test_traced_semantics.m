% arrayfun and bsxfun keep the host's classes and meaning, or fall back and say why.

%!function y = clamp_and_scale(x)
%!  if x > 100, y = 1; else y = x; end
%!  y = double(y / 3);
%!endfunction

%!function y = rectify(x)
%!  y = 0;
%!  if x > 0, y = x; end
%!endfunction

%!function total = add_repeatedly(x)
%!  total = 0;
%!  for k = 1:double(x), total = total + x / 3; end
%!endfunction

%!function y = test_flag(x)
%!  flag = 0;
%!  if x > 1, flag = true; end
%!  y = 10 * islogical(flag);
%!  if flag, y = y + 1; end
%!endfunction

%!function y = subtract_if_positive(a, b)
%!  y = a + b;
%!  if a > 0, y = a - b; end
%!endfunction

%!function reason = get_fallback_reason(f)
%!  warning('off', 'gpulab:hostFallback', 'local');
%!  gpuProfile on
%!  f();
%!  gpuProfile off
%!  reason = gpuProfile('info').fallbacks.reason;
%!endfunction

%!test
%! ## Branches that assign different classes stay on the device.
%! for f = {@clamp_and_scale, @rectify, @add_repeatedly, @test_flag, @(x) rectify(x) * single(0.1) > 0.3}
%!   for x = {uint8([200 50]), single([2 3 101]), single([-1 -2]), int16([4 7]), [0 1 2 200]}
%!     same_as_host(@(a) arrayfun(f{1}, a), x);
%!   end
%!   same_as_host(@(a) arrayfun(f{1}, a), {int16([0 4 7])}, 'fallback', true);
%!   same_as_host(@(a) arrayfun(f{1}, a), {single([4 0])}, 'fallback', true);
%! end

%!test
%! same_as_host(@(z) arrayfun(@(a) isreal(a), z), {[1, 2i]}, 'fallback', true);

%!test
%! ## The host's bsxfun passes columns, or whole arrays if they have one size or one is a scalar.
%! table = [5 6 7 8];
%! functions = {@(a, b) a ./ sum(a) + b, @(a, b) cumsum(a) .* b, @(a, b) a - max(a) + b, @(a, b) a * numel(a) + b, ...
%!              @(a, b) a(1) + a + b, @(a, b) flipud(a) + b, @(a, b) (a' * a) * a + b, @(a, b) b, @(a, b) 7, @mtimes, ...
%!              @(a, b) a / b, @(a, b) a ^ 2 + b, @(a, b) table(a) + b, @(a, b) (a > 1 && true) + a + b, @subtract_if_positive};
%! for inputs = {{[1; 3], [0 1]}, {[1 2; 4 3], [2 1; 1 3]}, {[1 2; 3 4], 2}, {[1 2 3], [2; -1]}, {[-1; 2], [3 4]}}
%!   for f = functions
%!     same_as_host(@(a, b) bsxfun(f{1}, a, b), inputs{1}, 'fallback', true, 'ulps', 2);
%!   end
%! end
%! same_as_host(@(a, b) bsxfun(@(p, q) max(p, q), a, b), {[-3; 1i], [1 2]}, 'fallback', true);

%!test
%! ## Element-wise functions stay on the device.
%! for f = {@(a, b) exp(-(a - b) .^ 2 / 2), @(a, b) 2 * a - b * pi, @(a, b) a * b, @(a, b) max(a, sum(b)), @hypot}
%!   same_as_host(@(a, b) bsxfun(f{1}, a, b), {[1; 3; 4], [2 5]}, 'ulps', 4);
%! end

%!test
%! ## A failure of the device is not hidden by a fallback.
%! option = 'like';
%! try
%!   arrayfun(@(x) x + sum(zeros(1e15, 1, option, x)), gpuArray(1:3));
%! catch failure
%! end
%! assert(failure.identifier, 'parallel:gpu:array:OOM');

%!test
%! ## The warning and the profile give the reason.
%! g = gpuArray([1 2; 4 3]);
%! assert(get_fallback_reason(@() hankel(g(1, :))), 'this function has no device version');
%! assert(regexp(get_fallback_reason(@() bsxfun(@(a, b) a ./ sum(a) + b, g, [1 2])), 'applies sum.*not element-wise') > 0);
%! assert(regexp(get_fallback_reason(@() arrayfun(@(a) a, g, 'UniformOutput', false)), 'is an option') > 0);
%! assert(regexp(evalc('gpuProfile report'), 'arrayfun: an argument is an option') > 0);
%! warning('error', 'gpulab:hostFallback', 'local');
%! fail('cummax(g * 1i, 2)', 'cummax: X is complex, so cummax\(2x2 complex double, 2\) ran on the host');
