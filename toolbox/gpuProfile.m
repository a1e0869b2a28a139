function result = gpuProfile(action)
% gpuProfile on|off|resume|clear|report
% S = gpuProfile ('info')
% S = gpuProfile (F)
%
% Show kernels, times, transfers, fallbacks and why fusion was cut.
% 'on' starts afresh; 'off' runs what is pending and stops. Given a function handle, profile one call
% of it. With no output, print the report. While profiling, each kernel is waited for, so the program
% as a whole runs slower.
%
% S has a struct array for each part of the report, with the fields name, count, seconds, amount and reason:
%   kernels    fused kernels and library calls; amount is in elements
%   compiles   batches of kernels that had to be compiled or loaded; amount is in kernels
%   transfers  copies between host and device; amount is in bytes
%   fallbacks  functions that ran on the host, with a row for each reason; reason is empty in the other parts
%   runs       why pending work had to run, which ends fusion
%   stores     why values were written to memory; amount is in bytes
engine = str2func('__gpu_profile__');
if nargin == 0, action = 'report'; end
if isa(action, 'function_handle')
  gpuProfile('on');
  stop = onCleanup(@() engine('off'));
  feval('__gpu_complete__', action);
  action = 'report';
end
if isstring(action), action = char(action); end
if ~ischar(action), action = ''; end
switch action
  case {'on', 'resume'}
    wait(gpuDevice());
    if strcmp(action, 'on'), engine('clear'); end
    engine('on');
  case 'off'
    stop = onCleanup(@() engine('off'));
    wait(gpuDevice());
  case 'clear'
    engine('clear');
  case {'info', 'report'}
    info = structfun(@sorted_rows, engine('info'), 'UniformOutput', false);
    if nargout > 0 || strcmp(action, 'info'), result = info; else, report(info); end
  otherwise
    error('gpuProfile: give on, off, resume, clear, report, info or a function handle');
end
end

function rows = sorted_rows(fields)
rows = struct2cell(fields);
rows = vertcat(struct('name', {}, 'count', {}, 'seconds', {}, 'amount', {}, 'reason', {}), rows{:});
[~, order] = sortrows(-[[rows.seconds]', [rows.count]']);
rows = rows(order);
end

function report(info)
print_part('Kernels', info.kernels, true, 'elements');
print_part('Compiled', info.compiles, true, 'kernels');
print_part('Transfers', info.transfers, true, 'bytes');
print_part('Ran on the host', info.fallbacks, false, '');
print_part('Pending work ran because', info.runs, false, '');
print_part('Values were stored as', info.stores, false, 'bytes');
end

function print_part(title, rows, is_timed, unit)
if isempty(rows)
  fprintf('%s: none\n\n', title);
  return
end
fprintf('%s\n%9s %11s %12s\n', title, 'count', repmat('ms', 1, is_timed), unit);
for row = rows(:)'
  [time, amount] = deal('');
  if is_timed, time = sprintf('%.3f', 1000 * row.seconds); end
  if ~isempty(unit), amount = sprintf('%d', row.amount); end
  label = row.name;
  if ~isempty(row.reason), label = [label ': ' row.reason]; end
  fprintf('%9d %11s %12s  %s\n', row.count, time, amount, label);
end
fprintf('\n');
end
