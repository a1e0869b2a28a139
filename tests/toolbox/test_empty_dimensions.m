% Dimensions past the last, and empty operands, for which Octave has special rules.

%!test
%! for x = {[3 1 2], magic(3), 5, [], zeros(0, 3), [2i 1]}, for dim = [3 4]
%!   for f = {@(x) sort(x, dim), @(x) sort(x, dim, 'descend')}
%!     same_as_host(f{1}, x);
%!     same_as_host(f{1}, x, 'results', 2, 'fallback', true);
%!   end
%! end, end

%!test
%! pieces = {[], zeros(1, 0), zeros(0, 0, 2), single(1), [1 2]};
%! [first, second, third] = ndgrid(1:numel(pieces));
%! for indices = [first(:), second(:), third(:)]', for dim = 2:4
%!   same_as_host(@(varargin) cat(dim, varargin{:}), pieces(indices));
%! end, end
%! same_as_host(@(x) cat(3, x, [], 1, 2), {[]});
%! same_as_host(@(x) cat(3, x, zeros(0, 0, 2)), {[]});

%!test
%! for f = {@fft2, @ifft2}, for inputs = {{[3 1 2], 0, 3}, {[], 3}, {zeros(1, 0), 2, 2}}
%!   same_as_host(f{1}, inputs{1}, 'fallback', true);
%! end, end
