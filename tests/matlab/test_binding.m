% What is particular to the MEX binding.

%!function count = kept()
%!  count = gpulab_mex('#count');
%!endfunction

%!function churn(g)
%!  A = GPUsingle(g);
%!  A(1) = 2;
%!  held = {g + 1, struct('a', A), @() g * 2, g(g > 1)', gpuArray.ones(2), nthargout(1:2, @max, g)};
%!  g(2, :) = [];
%!  evalc('g, A, vander(g); arrayfun(@(a) a + 1, g); arrayfun(@(a) a && 1, g); pagefun(@(p) 2 * p, g);');
%!  for code = {'g + ones(3)', 'gather(sqrt(-g))', 'gpuArray({g})', 'hankel(g, g, g)', 'g{1}', 'arrayfun(@(a) a(2), g)'}
%!    fail(code{1});
%!  end
%!endfunction

%!test
%! ## Values are released when their objects die: in containers and closures, and after errors.
%! before = kept();
%! g = gpuArray([1 2; 3 4]);
%! churn(g);
%! assert(kept(), before + 1);
%! copy = g;
%! clear g
%! assert(gather(copy), [1 2; 3 4]);
%! clear copy
%! assert(kept(), before);

%!test
%! code = 'g = gpuArray(1:3); global h; h = {GPUdouble(1), @() g}; %s; disp(gpulab_mex("#count"))';
%! assert(in_new_octave(sprintf(code, 'clear all')), '0');
%! assert(in_new_octave(sprintf(code, 'clear g; clear -global h; clear classes')), '0');

%!test
%! ## Nothing that crosses the gateway leaks.
%! x = complex(rand(300), 1);
%! g = gpuArray(x);
%! for k = 1:120
%!   if k == 20, resident = memory().ram_used_octave; end
%!   y = gather(g(:, 1:end) + x);
%!   y = pagefun(@(p) gather(p), g);
%! end
%! assert(memory().ram_used_octave - resident < 20e6);

%!test
%! ## Temporaries die, so a statement is one kernel and stores only its result.
%! x = gpuArray(rand(1e5, 1));
%! wait(gpuDevice());
%! gpuStats('reset');
%! before = gpuStats().peakBytes;
%! y = sqrt(x .* x + 1) - exp(-x) / 2 + sin(x);
%! wait(gpuDevice());
%! assert([gpuStats().kernels, gpuStats().peakBytes - before < 1.1 * 8e5], [1 1]);

%!test
%! for type = element_types('all'), for shape = {[1 1], [0 3], [2 3 4]}
%!   x = sample(type{1}, shape{1});
%!   assert(gather(gpuArray(x)), x);
%! end, end
%! assert(~isreal(gpuArray(complex([1 2]))));
%! ## Octave converts these for MEX.
%! for x = {diag(1i * (1:40)), eye(3)(:, [2 1 3]), 1:0.5:3}, assert(gather(gpuArray(x{1})), full(x{1})); end

%!test
%! for shape = awkward_shapes()
%!   x = ones(shape{1});
%!   for f = {@size, @numel, @ndims, @length, @isempty, @isscalar, @isvector, @isrow, @iscolumn, @ismatrix, ...
%!            @(a) size(a, 2), @(a) size(a, [3 1]), @(a) size(a, 0), @(a) a(:, end), @(a) a(end)}
%!     same_as_host(f{1}, {x});
%!   end
%!   for count = 2:4, same_as_host(@size, {x}, 'results', count); end
%! end

%!test
%! [x, g] = deal(magic(5), gpuArray(magic(5)));
%! for code = {'@(2:3, :) = [];', '@(:, [true false true]) = [];', '@(@ > 20) = [];', '@(1:2:end) = [];', '@(9, 2) = 1;'}
%!   eval(strrep(code{1}, '@', 'x'));
%!   eval(strrep(code{1}, '@', 'g'));
%!   assert(gather(g), x);
%! end
%! assert({subsindex(gpuArray([3 1])), subsindex(gpuArray([false true true]))}, {[2 0], [1 2]});

%!test
%! ## A logical scalar comes to the host, so conditions work.
%! g = gpuArray([1 5]);
%! assert({class(sum(g) > 2), class(any(g)), class(g > 2), class(GPUsingle(1) > 0)}, {'logical', 'logical', 'gpuArray', 'single'});
%! steps = 0;
%! while all(g < 40) && ~isequal(g, [0 0]), g = 2 * g; steps++; end
%! assert(steps, 3);
%! mask = false(1, 'gpuArray');
%! mask(1) = true;
%! assert(class(mask), 'gpuArray');

%!test
%! f = mapped_functions();
%! [x, y] = ndgrid(0:3, 1:2);
%! options = struct('shift', 2, 'f', @(t) t ^ 2);
%! mapping = @(f) @(varargin) arrayfun(f, varargin{:});
%! for traced = {f.plain, f.calls, @plus, 'minus', @(a, b) options.f(a) + options.shift * pi, @(a, b) (a > b) * 2, @(a, b) 7}
%!   same_as_host(mapping(traced{1}), {x, y}, 'ulps', 4);
%! end
%! same_as_host(mapping(f.pair), {x, y}, 'results', 2);
%! gpuStats('reset');
%! assert(gather(sum(arrayfun(f.plain, gpuArray(x(:, 1)), y(1, :)))), sum(arrayfun(f.plain, x, y)));
%! assert(gpuStats().kernels, 1);
%! ## Each of these would be traced wrongly.
%! for on_host = {f.branch, f.reuses, f.calls_branch, @(a, b) f.branch(a, b), @(a, b) a || 0, @(a, b) ischar(class(a)) * numel(class(a))}
%!   gpuStats('reset');
%!   same_as_host(mapping(on_host{1}), {x, y}, 'fallback', true);
%!   assert(gpuStats().hostFallbacks, 1);
%! end
%! warning('off', 'gpulab:hostFallback', 'local');
%! assert(numel(unique(gather(arrayfun(f.noisy, gpuArray(zeros(1, 9)), 0)))), 9);
%! captured = gpuArray(3);
%! assert(gather(arrayfun(@(a) (a && 1) * captured, gpuArray([0 2]))), [0 3]);

%!test
%! ## The methods that only MATLAB calls.
%! g = gpuArray(single([1 2]));
%! assert({class(zerosLike(g, 1, 2)), gather(onesLike(g, 1, 2))}, {'gpuArray', single([1 1])});
%! assert(saveobj(g), struct('data', single([1 2])));
%! restored = {gpuArray.loadobj(saveobj(g)), GPUdouble.loadobj(saveobj(GPUdouble(3)))};
%! assert({class(restored{1}), gather(restored{1}), class(restored{2}), double(restored{2})}, {'gpuArray', single([1 2]), 'GPUdouble', 3});

%!test
%! g = gpuArray([1 2 3]);
%! before = gpuStats().hostFallbacks;
%! c = [{1}, g, gpuArray([])];
%! map = containers.Map();
%! map('k') = g;
%! assert({numel(c), class(c{2}), class(map('k'))}, {2, 'gpuArray', 'gpuArray'});
%! validateattributes(g, {'double'}, {'vector', 'positive'});
%! validateattributes(g, {'gpuArray'}, {'positive'});
%! fail('validateattributes(g, {"single"}, {})', 'must be of class');
%! assert(gpuStats().hostFallbacks, before);

%!test
%! ## Sparse matrices stay on the host.
%! warning('off', 'gpulab:hostFallback', 'local');
%! [a, b] = deal(sparse([4 1; 1 3]), [1; 2]);
%! same_as_host(@(x) a * x, {b}, 'fallback', true);
%! assert(gather(pcg(gpuArray(full(a)), b, 1e-12)), a \ b, 1e-10);
%! fail('gpuArray(a)', 'must be a full');

%!test
%! ## Ctrl-C passes through the gateway from a callback, and arrays stay usable. No object dies in the loop.
%! output = in_new_octave(["x = gpuArray(1:4);\n" ...
%!   "function spin(x), system(sprintf('sleep 0.2; kill -INT %d', getpid()), false, 'async'); while true, numel(x); end, end\n" ...
%!   "gputimeit(@() spin(x + 1))\ndisp(gather(sum(x)))\nclear x ans, disp(gpulab_mex('#count'))"]);
%! assert(output, "10\n0");

%!error <100% of \\n> pagefun(@(p) error('my:own', '%s', '100% of \n'), gpuArray(1))
%!error id=my:own gputimeit(@() error('my:own', 'mine'))
%!error <no longer exists> gather(gpuArray('gpulab:number', 1))
%!error <too few arguments> gpulab_mex()
%!error <expected the name> gpulab_mex({})
%!error <too many outputs> [a, b] = plus(gpuArray(1), 1);

%!test
%! ## Another class has the name gpuArray, as with the Parallel Computing Toolbox.
%! other = fullfile(fileparts(getenv('GPULAB_TEST_FILE')), 'stand_ins', 'parallel_toolbox');
%! setenv('GPULAB_TEST_OTHER', other);
%! start = 'warning("off", "backtrace"); addpath(getenv("GPULAB_TEST_OTHER")%s);';
%! output = in_new_octave([sprintf(start, '') 'g = gpulabArray(1:3) + 1; h = gpulabArray.ones(1, 3) .* g;' ...
%!   'printf("%s ", class(h), num2str(sum(h)), class(GPUsingle(1:2) * 2), class(gpuArray(1)));' ...
%!   'try, g + gpuArray(1), catch e, disp(e.identifier), end']);
%! assert(numel(strfind(output, 'warning:')), 1);
%! assert(regexp(output, 'gpuArray is .*parallel_toolbox.*first on the path.*gpulabArray 9 GPUsingle gpuArray gpulab:foreignArray'));
%! assert(in_new_octave([sprintf(start, ', "-end"') 'g = gpuArray(1) + 1; printf("%s %d", class(g), g)']), 'gpuArray 2');
%! ## The other class is found first, as a built-in one is, but its functions are behind the binding's.
%! classes = tempname();
%! mkdir(classes);
%! copyfile(fullfile(other, '@gpuArray'), classes);
%! setenv('GPULAB_TEST_CLASSES', classes);
%! cleanup = onCleanup(@() system('rm -r "$GPULAB_TEST_CLASSES"'));
%! output = in_new_octave([sprintf(start, ', "-end"') 'addpath(getenv("GPULAB_TEST_CLASSES")); disp(canUseGPU()); disp(canUseGPU())']);
%! assert(numel(strfind(output, 'other toolbox')), 2);

%!test
%! ## Octave takes any object for false, so the binding loads there only for these tests.
%! assert(regexp(in_new_octave('gpuArray(1)', 'env -u GPULAB_TEST_MEX'), 'the binding for MATLAB.*`toolbox`'));

%!test
%! ## What a build for MATLAB gets has none of Octave's own syntax, and hides no function of MATLAB's.
%! [folder, project] = deal(tempname(), fullfile(fileparts(getenv('GPULAB_TEST_FILE')), '..', '..'));
%! setenv('GPULAB_TEST_PROJECT', project);
%! setenv('GPULAB_TEST_OUTPUT', folder);
%! cleanup = onCleanup(@() system('rm -r "$GPULAB_TEST_OUTPUT"'));
%! assert(system('"$GPULAB_TEST_BUILD/generate" matlab "$GPULAB_TEST_PROJECT" "$GPULAB_TEST_OUTPUT"'), 0);
%! assert(isempty(glob(fullfile(folder, {'gather.m', 'maxk.m', 'underlyingType.m', '@double', '_*'}))));
%! files = glob(fullfile(folder, {'*.m', '@*/*.m', '+*/+*/*.m'}));
%! assert(numel(files) > 900);
%! for name = {'gpuArray', 'gpulabArray', 'GPUsingle', 'GPUdouble'}
%!   definition = fileread(fullfile(folder, ['@' name{1}], [name{1} '.m']));
%!   assert(regexp(definition, ['^classdef \(InferiorClasses = \{.*\?matlab.graphics.axis.Axes, .*\}\) ' name{1} ' <']), 1);
%! end
%! octave_only = ['[#!"]|\+\+|[-+*/^|&]=|(?<![\w.])_|\)\(|\)\{|\<(end(function|if|for|while|switch|_\w+)|unwind_protect|' ...
%!                'do|until|printf|puts|columns|merge|ifelse|print_usage|nthargout|file_in_loadpath)\>\s*(\(|;|$)'];
%! for file = files'
%!   code = regexprep(fileread(file{1}), {'(?<![\w)\]}.''])''([^''\n]|'''')*''|%[^\n]*', '^function[^\n]*', '@\([^)]*\)'}, ' ', 'lineanchors');
%!   found = regexp(code, octave_only, 'match', 'once', 'lineanchors');
%!   assert(isempty(found), '%s has %s', file{1}, found);
%! end
