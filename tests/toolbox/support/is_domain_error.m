function tf = is_domain_error(failure, inputs, host_results)
% Whether an error is the documented one for real inputs from which the host computes a complex result.
tf = strcmp(failure.identifier, 'gpulab:complexResult') && ~any(cellfun('iscomplex', inputs)) && ...
     any(cellfun('iscomplex', host_results));
end
