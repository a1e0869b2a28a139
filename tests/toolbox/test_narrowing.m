% Complex arrays whose imaginary parts are all zero give the values of the real arrays that Octave
% narrows them to. Arrays with a nonzero imaginary part keep complex arithmetic.

%!function z = narrowed(x, origin)
%!  ## Real on the host, and complex on the device.
%!  switch origin
%!    case 'arithmetic', z = (x + 1i) - 1i;
%!    case 'negative zero', z = conj((x + 1i) - 1i);
%!    case 'subscript', z = conj([x(:); 1i]); z = reshape(z(1:end-1), size(x));
%!  end
%!endfunction

%!shared origins
%! origins = {'arithmetic', 'negative zero', 'subscript'};

%!test
%! functions = {@sqrt, @log, @log2, @log10, @log1p, @asin, @acos, @acosh, @atanh, @angle, @sign, @imag, @abs, ...
%!              @exp, @expm1, @sin, @cos, @tan, @atan, @sinh, @cosh, @tanh, @asinh, @(z) atan2(imag(z), real(z))};
%! for type = scaled({'double', 'single'}, {'double'})
%!   x = cast([0; 1; -1; 2; -2; 0.5; -0.5; 7; -50; 1e-20; Inf; -Inf], type{1});
%!   for origin = scaled(origins, origins(2)), for f = functions
%!     same_as_host(@(x) f{1}(narrowed(x, origin{1})), {x}, 'ulps', 16, 'scale', 0.1);
%!   end, end
%!   for f = functions, same_as_host(@(x) f{1}(narrowed(x, 'negative zero')), {cast([NaN 1], type{1})}, 'ulps', 16); end
%! end
%! same_as_host(@(x) log10(narrowed(x, 'arithmetic')), {10 .^ (0:22)});

%!test
%! x = [0; 1; -2; 0.5; 1e200; Inf; -Inf; NaN];
%! [a, b] = ndgrid(x);
%! for origin = scaled(origins, origins(2)), for f = {@times, @rdivide, @plus, @minus}
%!   narrow = @(x) narrowed(x, origin{1});
%!   same_as_host(@(a, b) f{1}(narrow(a), narrow(b)), {a, b}, 'device', [1 2]);
%!   same_as_host(@(a, b) [f{1}(narrow(a), b), f{1}(b, narrow(a)), f{1}(narrow(a), 0), f{1}(narrow(a), Inf)], {a, b});
%!   same_as_host(@(a, z) [f{1}(narrow(a), z), f{1}(z, narrow(a))], {x, [2i, 3, 1 - 1i]}, 'ulps', 4);
%! end, end
%! same_as_host(@(x) 1 ./ fft(x), {[1 -1 1 -1]});
%! same_as_host(@(x) 1 ./ real(narrowed(-x, 'negative zero') .* narrowed(x - x, 'arithmetic')), {[1 -1]});

%!test
%! for origin = scaled(origins, origins(2))
%!   for exponent = [2 3 4 -1 5 -2 0]
%!     same_as_host(@(x) narrowed(x, origin{1}) .^ exponent, {[0 1 -2 0.5 1e200 Inf -Inf NaN]}, 'ulps', 8);
%!   end
%!   for exponent = {0.5, -0.3, 1.5, 1 + 1i, [0.5; 2]}
%!     same_as_host(@(x) narrowed(x, origin{1}) .^ exponent{1}, {[1 -2 0.5 -9]}, 'ulps', 16);
%!   end
%!   same_as_host(@(x) 2 .^ narrowed(x, origin{1}), {[0 -2 0.5 2000 Inf -Inf NaN]}, 'ulps', 8);
%! end

%!test
%! for type = {'uint8', 'int64'}, for f = {@plus, @minus, @times, @rdivide, @power}
%!   same_as_host(@(x, k) [f{1}(k, narrowed(x, 'arithmetic')), f{1}(narrowed(x, 'subscript'), k)], {[1 0 2 3], cast([10 20 3 4], type{1})});
%!   same_as_host(@(x, k) f{1}(k, fft(x)), {[1 0 2 3], cast([10 20 3 4], type{1})});
%! end, end
%! same_as_host(@(k, x) subsasgn(k, substruct('()', {1:2}), narrowed(x, 'arithmetic')), {int8([1 2 3]), [300 1.5]}, 'device', [1 2]);

%!test
%! for f = {@(z) mod(z, 2), @(z) rem(7, z), @(z) atan2(z, 1), @(z) z(z), @(z) z(1):z(2), @(z) zeros(z(1), z(2), 'like', z), @gamma, @cbrt, ...
%!          @erf, @(z) bitand(z, 1), @cummax, @(z) lookup(1:4, z), @(z) complex(z, 1), @(z) nthroot(z, 3), @uint8, @(z) int8(2) < z, ...
%!          @(z) [int8(2), z], @(z) max(int8(2), z), @(z) gammaln(-z / 4), @(z) circshift(1:3, z(1)), @acosd}
%!   same_as_host(@(x) f{1}(narrowed(x, 'negative zero')), {[2 3 1]}, 'ulps', 16, 'fallback', true);
%! end

%!test
%! ## With one nonzero imaginary part, the sign of a zero one selects the branch.
%! z = [2, 3, 0.5, 1i];
%! for f = {@sqrt, @log, @angle, @acos, @acosh, @atanh, @(z) z .^ 0.3}
%!   for g = {@(z) -z, @(z) 1 - z .^ 2, @(z) conj(-z .* z) + 0.5, @(z) -z(end:-1:1)}
%!     same_as_host(@(z) f{1}(g{1}(z)), {z}, 'ulps', 16, 'scale', 1);
%!   end
%! end
%! ## A real element that is divided by zero, or multiplied by Inf, has a NaN imaginary part.
%! for f = {@(z) 1 ./ (z - 2), @(z) z ./ [0 1 1 1], @(z) z * Inf, @(z) -fft(real(z)) ./ (0:3), @(z) 1 ./ fft(real(z) - [5.5 0 0 0])}
%!   same_as_host(@(z) isnan(f{1}(z)), {z});
%! end

%!test
%! ## Complex arithmetic needs no reduction.
%! x = gpuArray(linspace(-1, 1, 100));
%! z = complex(x, x + 2);
%! wait(gpuDevice());
%! gpuStats('reset');
%! for k = 1:3, z = z - (z .^ 3 - 1) ./ (3 * z .^ 2) .* exp(1i * abs(z)) ./ x; end
%! wait(gpuDevice());
%! assert([gpuStats().kernels, gpuStats().bytesToHost], [1 0]);

%!test
%! for f = {@prod, @cumprod, @det}
%!   same_as_host(@(x) f{1}(narrowed(x, 'negative zero')), {[2 Inf; -1 3]}, 'ulps', 4, 'fallback', true);
%! end
%! for f = {@inv, @lu, @chol, @(z) triu(qr(z)), @svd, @eig, @(z) z \ z(:, [2 1]), @(z) [1 2 3] / z}
%!   same_as_host(@(x) f{1}(narrowed(x, 'arithmetic')), {[4 1 2; 1 5 3; 2 3 6]}, 'ulps', 64, 'scale', 'max', 'fallback', true);
%! end

%!test
%! same_as_host(@(z) sqrt(subsasgn(z, substruct('()', {1}), -z(2))), {[1i 4]}, 'ulps', 4);
