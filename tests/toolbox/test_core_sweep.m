% Every numeric function of core Octave takes device arrays. A sample is tried here, each with one
% element type; sweep_core says how to try them all.

%!test
%! names = numeric_functions();
%! types = element_types('few');
%! ## A function's sum of character codes selects it and its type, so that every Octave tries the same calls.
%! codes = cellfun(@sum, names);
%! chosen = find(mod(codes, scaled(3, 9)) == 0 & ~ismember(names, {'perms', 'qr'}));
%! [problems, compared] = deal({}, 0);
%! for k = 1:numel(types)
%!   [found, count] = sweep_core(types(k), names(chosen(mod(floor(codes(chosen) / 9), numel(types)) + 1 == k)));
%!   problems = [problems, found];
%!   compared += count;
%! end
%! assert(isempty(problems), strjoin(problems, "\n"));
%! assert(compared > 2 * numel(chosen));

%!test
%! same_as_host(@fft, {2, 3});
%! same_as_host(@ifft, {2, 4});

%!test
%! ## Octave's own code for these runs on device arrays.
%! x = rand(12, 9);
%! sweep({@(a) beta(a, 2), @cond, @(a) curl(a, a .^ 2), @detrend, @(a) divergence(a, a), @(a) fftconv(a(:), 1:5), @(a) fftfilt(1:3, a), ...
%!        @(a) interpft(a, 20), @kurtosis, @(a) moment(a, 3), @(a) postpad(a, 20), @skewness}, ...
%!       {x}, 'ulps', 300, 'scale', 'max');
