% arrayfun and bsxfun as one kernel.

%!shared p, x, y, mapping
%! p = scalar_programs();
%! [x, y] = ndgrid(0:12, 0:9);
%! mapping = @(f) @(varargin) arrayfun(f, varargin{:});

%!test
%! for name = {'branches', 'cases', 'guarded', 'escape', 'collatz', 'nested', 'search', 'swaps', ...
%!             'ranges', 'narrows', 'late', 'short', 'calls', 'roots', 'mixed'}
%!   try
%!     same_as_host(mapping(p.(name{1})), {x, y}, 'device', 1:2);
%!   catch failure
%!     error('%s: %s', name{1}, failure.message);
%!   end
%! end
%! same_as_host(mapping(p.pair), {x, y}, 'results', 2);
%! same_as_host(mapping(p.swaps), {int32(x), int32(y)});
%! same_as_host(mapping(p.nested), {7, 9});

%!test
%! scale = 2.5;
%! options = struct('shift', single(3), 'f', @(t) t ^ 2);
%! for type = {'double', 'single', 'int16', 'logical'}
%!   for f = {@plus, @max, 'minus', @(a, b) scale * a - b / 4 + pi, @(a, b) a > 2 && b, @(a, b) 7, ...
%!            @(a, b) options.f(a) + options.shift}
%!     same_as_host(mapping(f{1}), {cast(x, type{1}), y});
%!   end
%! end
%! same_as_host(mapping(@(a) a + 1), {zeros(0, 3, 'single')});
%! same_as_host(mapping(@(a) max(a, 1.5)), {[-3, 2i, 1]});

%!test
%! table = magic(13);
%! on_device = gpuArray(table);
%! assert(gather(arrayfun(@(i, j) on_device(i + 1, j + 1) + on_device(2), gpuArray(x), y)), ...
%!        table(:, 1:10) + table(2));

%!test
%! column = gpuArray(x(:, 1));
%! row = gpuArray(y(1, :));
%! for f = {p.branches, p.short, p.nested}
%!   gpuStats('reset');
%!   assert(gather(arrayfun(f{1}, column, row)), arrayfun(f{1}, x, y));
%!   assert(gpuStats().kernels, 1);
%! end
%! gpuStats('reset');
%! total = gather(sum(arrayfun(p.branches, column + 1, 4)));
%! assert([total, gpuStats().kernels], [sum(arrayfun(@(a) p.branches(a + 1, 4), x(:, 1))), 1]);

%!test
%! many = mod(1:100003, 97);
%! each = arrayfun(@(a) p.collatz(a, 0), 0:96);
%! assert(gather(arrayfun(p.collatz, gpuArray(many), 0)), each(many + 1));

%!test
%! for f = {@plus, @times, @max, @ge, @(a, b) a .* b - 1}
%!   same_as_host(@(a, b) bsxfun(f{1}, a, b), {single(x(:, 1)), reshape(1:6, 1, 3, 2)});
%! end
%! same_as_host(@(a, b) bsxfun(@plus, a, b), {zeros(0, 1, 'single'), 1:3});
%! same_as_host(@(a, b) bsxfun(@plus, a, b), {1:2, 1:3});

%!error <complex> gather(arrayfun(p.roots, gpuArray(x), -2));
%!error <'r' undefined> gather(arrayfun(p.partial, gpuArray(x), y));
%!error <out of bound> gather(arrayfun(@(k) y(k), gpuArray([1 1000])));
%!error <NaN> gather(arrayfun(@(a) a && true, gpuArray([1 NaN])));
%!error <nonconformant> arrayfun(@plus, gpuArray(1:2), 1:3);
%!error <no_such_function> arrayfun(@(a) no_such_function(a), gpuArray(1:2));

%!test
%! for f = {p.recursive, @(a, b) numel(num2str(a * b)), @(a, b) sum([a, b]), @(a, b) sum(1:a)}
%!   gpuStats('reset');
%!   same_as_host(mapping(f{1}), {x(:, 5:6), y(:, 5:6)}, 'fallback', true);
%!   assert(gpuStats().hostFallbacks, 1);
%! end
%! warning('off', 'gpulab:hostFallback', 'local');
%! assert(numel(unique(gather(arrayfun(@(a) a + rand(), gpuArray(zeros(1, 9)))))), 9);
%! assert(gather(arrayfun(p.recursive, gpuArray(x(:, 1)), y(1, :))), x + y);
%! assert(size(arrayfun(@(a) [a a], gpuArray(1:3), 'UniformOutput', false)), [1 3]);

%!test
%! % Ctrl-C ends a loop that never would, and the device still works.
%! script = ['p = scalar_programs(); g = gpuArray(1:3000); arrayfun(p.endless, -g, 0);' ...
%!           'system(sprintf("sleep 1; kill -INT %d", getpid()), false, "async");' ...
%!           'unwind_protect, arrayfun(p.endless, g, 0); ' ...
%!           'unwind_protect_cleanup, disp(gather(sum(g))); end_unwind_protect'];
%! setenv('GPULAB_TEST_SCRIPT', script);
%! setenv('GPULAB_TEST_SUPPORT', fileparts(which('scalar_programs')));
%! [~, output] = system(['timeout -s KILL 60 octave-cli --quiet --norc --no-history ' ...
%!                       '-p "$GPULAB_TEST_BUILD/toolbox" -p "$GPULAB_TEST_SUPPORT" --eval "$GPULAB_TEST_SCRIPT"']);
%! assert(strtrim(output), '4501500');
