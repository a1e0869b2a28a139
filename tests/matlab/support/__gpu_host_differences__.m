function count = __gpu_host_differences__()
% The toolbox's tests use this name, which MATLAB would not allow.
count = gpulab_gpu_host_differences();
end
