function answer = canUseGPU()
% Stands in for the Parallel Computing Toolbox's function.
answer = 'other toolbox';
end
