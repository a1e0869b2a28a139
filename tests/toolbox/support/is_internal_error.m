function tf = is_internal_error(failure)
% Whether an error reports a fault of the toolbox or of CUDA, which no input justifies.
tf = any(strcmp(failure.identifier, {'gpulab:internal', 'gpulab:compile', 'gpulab:unsupported'})) || ...
     strncmp(failure.identifier, 'parallel:gpu:device:', 20);
end
