function sweep(calls, inputs, varargin)
% Checks every function in the cell `calls` on every input with same_as_host, and reports the first
% failure of each. An input is an array, or a cell of arguments. Options are same_as_host's, but
% 'fallback' may also be a function of the arguments. On a GPU, where each new kernel costs a
% compilation, each function gets a few of the inputs, and the next function others.
persistent turn = 0;
if isempty(calls) || isempty(inputs), error('sweep: %d calls on %d inputs compare nothing', numel(calls), numel(inputs)); end
at = 2 * find(strcmp(varargin(1:2:end), 'fallback'));
options = varargin;
failures = {};
stride = scaled(1, ceil(numel(inputs) / 3));
for call = calls(:)'
  turn = turn + 5;
  for input = inputs(1 + mod(turn, stride):stride:end)
    given = input;
    if iscell(input{1}), given = input{1}; end
    if at && is_function_handle(varargin{at}), options{at} = varargin{at}(given{:}); end
    try
      same_as_host(call{1}, given, options{:});
    catch failure
      failures{end + 1} = failure.message;
      break
    end
  end
end
if ~isempty(failures), error('%s\n', strjoin(failures, "\n")); end
end
