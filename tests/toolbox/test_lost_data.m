% save, whos and the workspace dump keep all data that can be read.

%!function workspace = dump_workspace(signal_name, statements)
%!  ## Returns the dump of an Octave that runs `statements`, loaded by an Octave with no toolbox.
%!  [dump_file, copy_file] = deal(tempname(), tempname());
%!  cleanup = onCleanup(@() delete(dump_file, copy_file));
%!  output = in_new_octave(sprintf('octave_core_file_name("%s"); stop = @() kill(getpid(), SIG().%s); %s', ...
%!                                 dump_file, signal_name, statements));
%!  assert(~isempty(strfind(output, 'complete')), output);
%!  [status, output] = system(sprintf('octave-cli --quiet --norc --no-history --eval "load %s; save -binary %s" 2>&1', dump_file, copy_file));
%!  assert(status, 0, output);
%!  workspace = load(copy_file);
%!endfunction

%!test
%! file = tempname();
%! cleanup = onCleanup(@() unlink(file));
%! for format = {'-text', '-binary', '-v6', '-v7', '-hdf5', '-zip'}
%!   x = gpuArray([-1 4]);
%!   [failed, result, host] = deal(sqrt(x), x + 1, 7);
%!   also_failed = failed + 1;
%!   nested = struct('readable', x, 'cells', {{failed, 2}});
%!   fail('save(format{1}, file, "failed", "also_*", "nested", "result", "host")', '''also_failed''.*''failed''.*''nested''.*sqrt');
%!   assert(orderfields(load(file)), struct('host', 7, 'nested', struct('readable', [-1 4], 'cells', {{[], 2}}), 'result', [0 5]));
%!   assert({class(failed), class(nested.readable)}, {'gpuArray', 'gpuArray'});
%!   ## The error has been raised, so the variable is now readable.
%!   save(format{1}, file, 'failed');
%!   assert(load(file).failed, [NaN 2]);
%!   fields = struct('bad', log(x), 'good', x);
%!   fail('save(format{1}, file, "-struct", "fields")', '''bad''.*log');
%!   assert(load(file), struct('good', [-1 4]));
%! end
%! failed = sqrt(x);
%! fail('save(file, "failed")', 'not written');
%! assert(load(file), struct('good', [-1 4]));

%!test
%! x = gpuArray(1:5);
%! [selected, pending, sparse_matrix, gpumat] = deal(x(x > 2), x + 1, gpuArray(speye(3)), GPUsingle(1:3));
%! container = struct('lost', {{x(x > 1), sparse_matrix}}, 'kept', 12345);
%! reset(gpuDevice());
%! listing = whos();
%! assert(listing(strcmp({listing.name}, 'pending')).size, [1 5]);
%! assert(~isempty(strfind(evalc('whos'), 'selected')));
%! assert(~isempty(regexp(evalc('container'), 'lost in a device reset.*12345', 'once')));
%! fail('size(selected)', 'no longer exists');
%! file = tempname();
%! cleanup = onCleanup(@() unlink(file));
%! fail('save("-binary", file, "x", "selected", "pending", "sparse_matrix", "gpumat", "container")', '''container''.*''x''');
%! assert(load(file), struct('container', struct('lost', {{[], []}}, 'kept', 12345)));

%!test
%! workspace = dump_workspace('TERM', ['lost = gpuArray(1:2); device = gpuDevice(1); a = 1; z = "text"; g = gpuArray(single(1:3)) + 1; ' ...
%!   'global shared; shared = g; s = gpuArray(speye(2)); m = GPUdouble([1 2]); c = {g, struct("s", s)}; f = @(x) x * g; ' ...
%!   'failed = sqrt(gpuArray([4 -1])); map = containers.Map("key", g); stop(); pause(10);']);
%! g = single(2:4);
%! assert(rmfield(workspace, intersect(fieldnames(workspace), {'ans', 'stop', 'f', 'device', 'map'})), ...
%!        struct('a', 1, 'c', {{g, struct('s', speye(2))}}, 'failed', [2 NaN], 'g', g, 'm', [1 2], 's', speye(2), 'shared', g, 'z', 'text'));
%! assert({workspace.f(2), class(workspace.device.Name), struct2cell(workspace.map.map)}, {2 * g, 'char', {g}});

%!test
%! ## The signal arrives while the engine runs, within a function.
%! workspace = dump_workspace('HUP', ['octave_core_file_options("-v7"); clear stop; g = gpuArray(1:3); x = gpuArray(ones(1, 1e5)); ' ...
%!   'function spin(x), while true, x = sin(x); end, end; gather(sin(x)); ' ...
%!   'system(sprintf("sleep 0.3; kill -HUP %d", getpid()), false, "async"); spin(x);']);
%! assert({workspace.g, workspace.x}, {1:3, ones(1, 1e5)});
