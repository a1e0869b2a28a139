% The gpuArray interface: queries, creation and devices.

%!function is_on_device(g, expected)
%!  assert(class(g), 'gpuArray');
%!  assert(gather(g), expected);
%!  assert(underlyingType(g), class(expected));
%!endfunction

%!test
%! for type = element_types('all')
%!   x = sample(type{1}, [2 3]);
%!   g = gpuArray(x);
%!   assert({underlyingType(g), classUnderlying(g), underlyingType(x)}, repmat({class(x)}, 1, 3));
%!   assert([isgpuarray(g), isa(g, 'gpuArray'), existsOnGPU(g), isUnderlyingType(g, class(x)), isaUnderlying(g, class(x))]);
%!   assert(~[isgpuarray(x), existsOnGPU(x), isUnderlyingType(g, 'char'), issparse(g)]);
%!   for query = {@isnumeric, @isfloat, @isinteger, @islogical, @isreal, @(v) isa(v, 'numeric'), @(v) isa(v, 'float')}
%!     assert(query{1}(g), query{1}(x));
%!   end
%!   mustBeUnderlyingType(g, {'char', class(x)});
%! end
%!assert({underlyingType('a'), underlyingType({}), isgpuarray(@sin), gather('a')}, {'char', 'cell', false, 'a'})
%!assert(nthargout(1:2, @gather, gpuArray(1), 2), {1, 2})
%!error <must be single, not double> mustBeUnderlyingType(gpuArray(1), 'single')
%!error <Invalid call to isgpuarray> isgpuarray()

%!test
%! for name = {'zeros', 'ones', 'NaN', 'Inf', 'eye'}
%!   make = str2func(name{1});
%!   is_on_device(make(2, 3, 'gpuArray'), full(make(2, 3)));
%!   is_on_device(make([2 3], 'single', 'gpuArray'), full(make(2, 3, 'single')));
%!   is_on_device(make(2, 'like', gpuArray(single(1))), full(make(2, 'single')));
%!   is_on_device(gpuArray.(name{1})(2, 3, 'single'), full(make(2, 3, 'single')));
%! end
%! is_on_device(gpuArray.true(2), true(2));
%! is_on_device(gpuArray.ones, 1);
%! is_on_device(gpuArray.linspace(0, 1, 5), 0:0.25:1);
%! is_on_device(gpuArray.colon(1, 2, 7), 1:2:7);
%! is_on_device(gpuArray.zeros(3)(2, :), zeros(1, 3));
%! is_on_device(parallel.gpu.GPUArray.ones(2), ones(2));
%! assert(gpuArray.logspace(0, 2, 3), [1 10 100], 1e-13);
%! assert(sort(gpuArray.randperm(5)), 1:5);
%! for g = {gpuArray.rand(2, 3), gpuArray.randn(2, 3), gpuArray.randi(9, 2, 3), rand(2, 3, 'gpuArray'), randi(9, 2, 3, 'gpuArray')}
%!   assert({class(g{1}), size(g{1})}, {'gpuArray', [2 3]});
%! end
%!error <gpuArray.nonsense: no such function> gpuArray.nonsense(1)
%!error <'.' undefined> gpuArray(1:3).zeros

%!test
%! ## Host calls are untouched.
%! assert({class(zeros(2, 'int8')), class(randi(3, 'single')), class(logspace(0, 1))}, {'int8', 'single', 'double'});
%! assert({exist('zeros'), exist('logspace'), typeinfo(eye(2))}, {5, 2, 'diagonal matrix'});
%! fail('randi()', 'Invalid call to randi');
%! fail('logspace(1)', 'Invalid call to logspace');
%!testif ; exist(built_in_docstrings_file(), 'file')
%! assert(~isempty(regexp(get_help_text('zeros'), '@deftypefn.*zeros \(@var\{n\}\)', 'once')));

%!test
%! d = gpuDevice();
%! assert({class(d), d.DeviceSelected, d.DeviceAvailable, d.SupportsDouble}, {'parallel.gpu.CUDADevice', true, true, true});
%! assert(d.AvailableMemory > 0 && d.FreeMemory <= d.TotalMemory && d.MultiprocessorCount > 0);
%! assert([size(d.MaxGridSize), size(d.MaxThreadBlockSize)], [1 3 1 3]);
%! if ~strcmp(getenv('GPULAB_DEVICE'), 'cpu')
%!   assert({d.MaxThreadsPerBlock, d.SIMDWidth, d.UUID(1:4), d.ToolkitVersion >= 12}, {1024, 32, 'GPU-', true});
%! end
%! assert(~isempty(strfind(evalc('d'), d.Name)) && ~isempty(strfind(evalc('disp(d)'), 'TotalMemory')));
%! assert(isprop(d, 'Name') && ~isprop(d, 'Nonsense') && any(strcmp(properties(d), 'Index')));
%! [count, indices] = gpuDeviceCount('available');
%! assert(canUseGPU() && count >= 1 && any(indices == d.Index) && parallel.gpu.GPUDevice.isAvailable(d.Index));
%! assert(gpuDeviceTable({'Name', 'Index'})(d.Index), struct('Name', d.Name, 'Index', d.Index));
%! assert(~isempty(strfind(evalc('gpuDeviceTable'), d.Name)));
%!error id=parallel:gpu:device:UnavailableDevice gpuDevice(99)
%!error <no property Nonsense> gpuDevice().Nonsense

%!test
%! for clear_device = {@() reset(gpuDevice()), @() gpuDevice(gpuDevice().Index), @() gpuDevice([])}
%!   stored = gpuArray([1 2 3]);
%!   held = {stored, stored + 1, gpuArray(1), zeros(2, 'gpuArray')};
%!   clear_device{1}();
%!   assert(~any(cellfun(@existsOnGPU, held)));
%!   fail('disp(held{2})', 'no longer exists');
%!   is_on_device(gpuArray([1 2]) * 2, [2 4]);
%! end

%!testif ; ~exist('/dev/nvidiactl', 'file')
%! ## With no GPU, and with a bad choice of device.
%! code = 'printf("%d %d\n", canUseGPU(), gpuDeviceCount()); disp(gpuArray(1) + 1); disp(gpuArray(3))';
%! assert(in_new_octave(code, 'GPULAB_DEVICE='), "0 0\ngpulab: no NVIDIA GPU found; computing on the CPU\n2\n3");
%! assert(strncmp(in_new_octave('try, gpuArray(1), catch e, disp(e.identifier), end', 'GPULAB_DEVICE=cuda'), 'parallel:gpu:device:', 20));

%!test
%! ## Octave survives clearing, leaving the path, child processes, and exit with work pending.
%! check = 'g = gpuArray([1 2]) + ones(1, 2, "gpuArray"); printf("%d ", sum(g), numel(vander(g)));';
%! steps = {'warning("off", "all");', 'clear all', 'clear -f', 'clear classes', 'clear sum zeros gpuArray __gpulab__', ...
%!          'rehash', 'system("true");', 'p = [getenv("GPULAB_TEST_BUILD") "/toolbox"]; rmpath(p); clear -f', 'addpath(p);'};
%! [output, status] = in_new_octave([sprintf('%s\n', [steps; repmat({check}, size(steps))]{:}), ...
%!   'global kept; kept = {sin(g), gpuDevice(), @() g}; c = onCleanup(@() gather(g + 1)); exit(7)']);
%! assert({output, status}, {strtrim(repmat('5 4 ', size(steps))), 7});

%!test
%! ## Ctrl-C stops an endless loop, and its arrays stay usable.
%! output = in_new_octave(["x = ones(30, 'gpuArray'); gather(x * x);\n" ...
%!   "system(sprintf('sleep 0.5; kill -INT %d', getpid()), false, 'async'); while true, x = x * x / 30; end\n" ...
%!   "disp(gather(round(sum(x(:)))))"]);
%! assert(output, '900');
