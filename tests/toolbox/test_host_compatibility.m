% Calls that hosts answer differently. The running Octave is the oracle for each, and the rules for
% other hosts are tried by setting the host's version.

%!function ran = runs_on_host(f, inputs, host_version)
%! restore = onCleanup(@() feval('__gpu_setting__', 'host', str2double(strtok(version(), '.'))));
%! feval('__gpu_setting__', 'host', host_version);
%! before = feval('__gpu_host_differences__');
%! same_as_host(f, inputs, 'ulps', 100, 'scale', 'max', 'results', 1 + isequal(f, @ismember));
%! ran = feval('__gpu_host_differences__') > before;
%!endfunction

%!test
%! [m, bytes] = deal([4 1 2; 1 5 3; 2 3 6], uint8([200 200 7]));
%! calls = {@quantile, {1:9, 3}; @prctile, {1:9, 120}; @mode, {m > 2}; @cumsum, {bytes}; @cumprod, {bytes}
%!          @cumtrapz, {bytes}; @sum, {[], 1}; @any, {[], 3}; @trapz, {[]}; @vecnorm, {m, single(3)}
%!          @nextpow2, {2^52 + 1}; @linspace, {0, Inf, 3}; @mean, {m > 2, 3}; @cov, {NaN}; @cov, {m(:, 1), m(:, 2)}
%!          @fft, {int8(3)}; @diff, {true}; @norm, {single([])}; @gradient, {ones(1, 1, 4)}; @inv, {m > 2}
%!          @(k) ind2sub([2 3], k), {7}; @max, {[complex(-5, -0), 5i]}; @min, {[complex(-5, -0), -3 - 4i]}};
%! for row = calls', same_as_host(row{:}, 'ulps', 8); end

%!test
%! ## An Octave that has not been checked gets the kinds of call that have changed before.
%! [m, bytes] = deal([4 1 2; 1 5 3; 2 3 6], uint8([200 200 7]));
%! for row = {@cumsum, {bytes}; @trace, {[]}; @ismember, {m, [2 2]}; @bitshift, {m, 2}; @diff, {m, 2}}'
%!   assert(runs_on_host(row{:}, 12), '%s ran on the device', func2str(row{1}));
%! end
%! for row = {@cumsum, {m}; @sum, {m > 2}; @mean, {m}; @max, {bytes}; @reshape, {bytes, 3, 1}; @plus, {bytes, 1}}'
%!   assert(~runs_on_host(row{:}, 12), '%s ran on the host', func2str(row{1}));
%! end

%!test
%! ## MATLAB gets those too, and the calls for which it documents another answer.
%! matlab = 1000;
%! for row = {@cov, {[1; 2; 4], [3; 1; 2]}; @ismember, {1:3, [2 2]}; @sum, {uint8([200 200])}; @cumsum, {int8([100 100])}
%!            @lt, {[1 + 5i, 3], 2}; @union, {1:2, [3; 4]}; @mldivide, {[1 2 3], 1}; @quantile, {1:9, 3}}'
%!   assert(runs_on_host(row{:}, matlab), '%s ran on the device', func2str(row{1}));
%! end
%! for row = {@lt, {[1 3], 2}; @mldivide, {[1; 2; 3], [1; 1; 2]}; @cov, {magic(3)}}'
%!   assert(~runs_on_host(row{:}, matlab), '%s ran on the host', func2str(row{1}));
%! end
