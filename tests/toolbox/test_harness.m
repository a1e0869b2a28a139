% The test support itself must fail when it should.

%!function y = answer_by_location(x, on_host, on_device)
%! if isgpuarray(x), y = on_device(); else y = on_host(); end
%!endfunction

%!function compare_answers(on_host, on_device, input = 1)
%! same_as_host(@(x) answer_by_location(x, on_host, on_device), {input});
%!endfunction

%!function y = raise_error(identifier)
%! error(identifier, 'raised for a test');
%!endfunction

%!test compare_answers(@() raise_error('test:first'), @() raise_error('test:first'));
%!error <'test:second'.*but Octave raises 'test:first'> compare_answers(@() raise_error('test:first'), @() raise_error('test:second'))
%!error <gpulab:internal> compare_answers(@() raise_error('gpulab:internal'), @() raise_error('gpulab:internal'))
%!error <is -0, not 0> compare_answers(@() 0, @() -0)
%!test compare_answers(@() 1i, @() raise_error('gpulab:complexResult'), -1);
%!error <raised for a test> compare_answers(@() 1i, @() raise_error('gpulab:complexResult'), 1i)
%!error <compare nothing> sweep({@sin}, {})

%!test
%! file = [tempname() '.m'];
%! cleanup = onCleanup(@() delete(file));
%! stream = fopen(file, 'w');
%! fputs(stream, "%!shared x\n%! x = undefined_function();\n%!assert(isempty(x))\n");
%! fclose(stream);
%! [output, status] = in_new_octave(sprintf('addpath("%s"); run_test_file("%s")', fileparts(which('run_test_file')), file));
%! assert({status, regexp(output, '\d+ passed, \d+ failed', 'match', 'once')}, {1, '1 passed, 1 failed'});
