function [field, spectrum] = gpumat_fdtd(permittivity, steps)
% A pulse of light in a metal box, by Yee's finite differences in GPUmat's style. Returns the last
% electric field, and the spectrum seen by a probe, whose peaks are the box's resonances.
%
%   e = ones(80, 60); e(30:50, 20:40) = 4; [field, spectrum] = gpumat_fdtd(e, 512);
if ~GPUstart(1), GPUstart; end
[nx, ny] = size(permittivity);
courant = 0.5;

C = courant ./ slice(GPUdouble(permittivity), [2, 1, END - 1], [2, 1, END - 1]);
Ez = zeros(nx, ny, GPUdouble);
Hx = zeros(nx, ny - 1, GPUdouble);
Hy = zeros(nx - 1, ny, GPUdouble);
% A 1x1 result is a host scalar and waits for the device, so the source and the probe work on rows.
probe = zeros(steps, ny, GPUdouble);
source_row = GPUdouble((1:ny) == 5);
pulse = exp(-(((1:steps) - 12) / 4) .^ 2);
inner = [2, 1, END - 1];

for t = 1:steps
  GPUminus(Hx, courant * (Ez(:, 2:end) - Ez(:, 1:end - 1)), Hx);
  GPUplus(Hy, courant * (Ez(2:end, :) - Ez(1:end - 1, :)), Hy);
  rotation = slice(Hy, [2, 1, END], inner) - slice(Hy, [1, 1, END - 1], inner) ...
           - slice(Hx, inner, [2, 1, END]) + slice(Hx, inner, [1, 1, END - 1]);
  assign(1, Ez, slice(Ez, inner, inner) + C .* rotation, inner, inner);
  Ez(4, :) = Ez(4, :) + pulse(t) * source_row;
  probe(t, :) = Ez(end - 3, :);
end
GPUsync;
field = double(Ez);
spectrum = double(abs(fft(probe(:, end - 4))));
end
