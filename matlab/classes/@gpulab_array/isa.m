function tf = isa(a, name)
% True for the element class too, except that GPUmat programs rely on isa(GPUsingle(x), 'single') being false.
tf = builtin('isa', a, name);
is_category = strcmp(name, 'numeric') | strcmp(name, 'float') | strcmp(name, 'integer');
tf = tf | (builtin('isa', cast(0, underlyingType(a)), name) & (is_category | ~builtin('isa', a, 'GPUtype')));
end
