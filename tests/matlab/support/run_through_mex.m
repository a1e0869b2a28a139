function run_through_mex(file)
% Runs a file's test blocks, less what skipped.txt names, and says what was left out and why.
here = fileparts(fileparts(mfilename('fullpath')));
is_quick = strcmp(getenv('GPULAB_TEST_SIZE'), 'quick');
if is_quick, addpath(fullfile(here, 'quick')); end
[~, name] = fileparts(file);
lines = strsplit(fileread(file), "\n", 'CollapseDelimiters', false);
block = cumsum(~cellfun('isempty', regexp(lines, '^%!\S', 'once')));
kept = lines;
for rule = regexp(fileread(fullfile(here, 'skipped.txt')), ['^' name ' +(\w+) +(.*?) +=> (.*?)$'], 'tokens', 'lineanchors', 'dotexceptnewline')
  [scope, text, reason] = rule{1}{:};
  if strcmp(scope, 'slow') && ~is_quick, continue; end
  found = find(~cellfun('isempty', strfind(lines, text)));
  if isempty(found), error('skipped.txt: %s has no line with %s', name, text); end
  for at = found
    printf('skipped, %s at line %d: %s\n', merge(any(strcmp(scope, {'text', 'line'})), 'one check', 'the block'), at, reason);
    if strcmp(scope, 'text')
      kept{at} = strrep(kept{at}, text, '');
    elseif strcmp(scope, 'line')
      kept{at} = '%!';
    else
      kept(block == block(at)) = {'%!'};
      kept{find(block == block(at), 1)} = '%!testif ; false';
    end
  end
end
copy = [tempname() '.m'];
cleanup = onCleanup(@() delete(copy));
stream = fopen(copy, 'w');
fputs(stream, strjoin(kept, "\n"));
fclose(stream);
run_test_file(copy);
end
