classdef CUDAKernel < handle
  % K = parallel.gpu.CUDAKernel (PTX, CU)
  % K = parallel.gpu.CUDAKernel (PTX, PROTOTYPE)
  % K = parallel.gpu.CUDAKernel (CU)
  % K = parallel.gpu.CUDAKernel (..., NAME)
  %
  % A CUDA kernel of your own. PTX and CU are file names or the text itself, and PROTOTYPE is a
  % list such as 'float *, const float *, int'. NAME picks one of several kernels.
  %
  % Set ThreadBlockSize, GridSize and SharedMemorySize, and run it with
  % [Y1, ...] = feval (K, X1, ...). The results are the pointers that are not const.
  % setConstantMemory (K, SYMBOL, VALUE, ...) fills __constant__ variables.
  properties
    ThreadBlockSize = [1 1 1];
    GridSize = [1 1 1];
    SharedMemorySize = 0;
  end
  properties (SetAccess = private)
    EntryPoint
    MaxThreadsPerBlock
    NumRHSArguments
    MaxNumLHSArguments
    ArgumentTypes
  end
  properties (Access = private)
    number
  end
  methods
    function k = CUDAKernel(varargin)
      varargin = convert_strings(varargin);
      if nargin < 1 || nargin > 3 || ~iscellstr(varargin)
        error('parallel:gpu:kernel:InvalidKernel', 'CUDAKernel takes one to three strings');
      end
      [code, folder] = text_of(varargin{1});
      rest = varargin(2:end);
      is_source = isempty(regexp(code, '^\s*\.version\s', 'once', 'lineanchors'));
      if is_source && (nargin == 1 || (nargin == 2 && isvarname(rest{1})))
        rest = [{code}, rest];
      elseif nargin == 1
        error('parallel:gpu:kernel:InvalidKernel', 'CUDAKernel: PTX needs its source or a prototype');
      end
      rest{end + 1} = '';
      [number, entry, threads, types] = __gpu_kernel_load__(code, text_of(rest{1}), rest{2}, folder);
      types = regexp(types, '[^\n]+', 'match');
      k.number = number;
      k.EntryPoint = entry;
      k.MaxThreadsPerBlock = threads;
      k.ArgumentTypes = types;
      k.NumRHSArguments = numel(types);
      k.MaxNumLHSArguments = sum(strncmp(types, 'inout', 5));
    end

    function set.ThreadBlockSize(k, sizes)
      sizes = three_sizes(sizes, 'ThreadBlockSize');
      if prod(sizes) > k.MaxThreadsPerBlock
        error('parallel:gpu:kernel:InvalidKernel', 'ThreadBlockSize: this kernel allows %d threads in a block', ...
              k.MaxThreadsPerBlock);
      end
      k.ThreadBlockSize = sizes;
    end

    function set.GridSize(k, sizes)
      k.GridSize = three_sizes(sizes, 'GridSize');
    end

    function set.SharedMemorySize(k, bytes)
      bytes = gather(bytes);
      validateattributes(bytes, {'numeric'}, {'scalar', 'integer', 'nonnegative', '<', 2^31}, 'SharedMemorySize');
      k.SharedMemorySize = double(bytes);
    end

    function varargout = feval(k, varargin)
      if nargout > k.MaxNumLHSArguments
        error('parallel:gpu:kernel:InvalidKernel', 'feval: the kernel has %d outputs', k.MaxNumLHSArguments);
      end
      varargout = cell(1, min(max(nargout, 1), k.MaxNumLHSArguments));
      shape = [k.GridSize, k.ThreadBlockSize, k.SharedMemorySize];
      if isempty(varargout)
        __gpu_kernel_launch__(k.number, shape, varargin{:});
      else
        [varargout{:}] = __gpu_kernel_launch__(k.number, shape, varargin{:});
      end
    end

    function setConstantMemory(k, varargin)
      varargin = convert_strings(varargin);
      if mod(numel(varargin), 2) ~= 0 || ~iscellstr(varargin(1:2:end))
        error('parallel:gpu:kernel:InvalidKernel', 'setConstantMemory takes pairs of a symbol and a value');
      end
      for at = 1:2:numel(varargin)
        __gpu_kernel_constant__(k.number, varargin{at}, varargin{at + 1});
      end
    end

    function tf = existsOnGPU(k)
      tf = __gpu_kernel_exists__(k.number);
    end

    function delete(k)
      if ~isempty(k.number), __gpu_kernel_unload__(k.number); end
    end
  end
end

function [text, folder] = text_of(text)
folder = pwd();
if any(text == newline()) || isempty(regexpi(text, '\.(ptx|cu|cuh|h)$', 'once')), return; end
file = which(text);
if isfile(text)
  [~, attributes] = fileattrib(text);
  file = attributes.Name;
end
if isempty(file), error('parallel:gpu:kernel:InvalidKernel', 'CUDAKernel: there is no file %s', text); end
folder = fileparts(file);
text = fileread(file);
if strncmp(text, char([239 187 191]), 3), text = text(4:end); end
end

function values = convert_strings(values)
% In MATLAB, "text" is of the class string.
for index = find(cellfun(@isstring, values)), values{index} = char(values{index}); end
end

function sizes = three_sizes(sizes, name)
sizes = gather(sizes);
validateattributes(sizes, {'numeric'}, {'vector', 'integer', 'positive', '<', 2^31}, name);
if numel(sizes) > 3, error('parallel:gpu:kernel:InvalidKernel', '%s has at most three elements', name); end
sizes = [double(sizes(:)'), ones(1, 3 - numel(sizes))];
end
