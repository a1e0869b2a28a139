function [weights, errors] = gpumat_rbm(data, weights, epochs)
% Trains a restricted Boltzmann machine by mean-field contrastive divergence, in GPUmat's style:
% buffers are made once and written in place. Each column of `data` is one example.
%
%   [w, e] = gpumat_rbm(double(rand(64, 512) > 0.7), 0.1 * randn(64, 16), 5);
if ~GPUstart(1), GPUstart; end
batch = 64;
rate = 0.1;
[visible, hidden] = size(weights);

X = GPUsingle(data);
W = GPUsingle(weights);
V0 = zeros(visible, batch, GPUsingle);
V1 = zeros(visible, batch, GPUsingle);
H0 = zeros(hidden, batch, GPUsingle);
H1 = zeros(hidden, batch, GPUsingle);
% A 1x1 result is a host scalar and waits for the device, so the errors are kept for each column.
E = zeros(epochs, batch, GPUsingle);

for epoch = 1:epochs
  for first = 1:batch:size(X, 2) - batch + 1
    assign(0, V0, X, ':', [first, 1, first + batch - 1]);
    GPUmtimes(W', V0, H0);  sigmoid(H0);
    GPUmtimes(W, H0, V1);   sigmoid(V1);
    GPUmtimes(W', V1, H1);  sigmoid(H1);
    % W = W + rate * (V0 * H0' - V1 * H1') / batch
    cublasSgemm('n', 't', visible, hidden, batch, rate / batch, getPtr(V0), visible, ...
                getPtr(H0), hidden, 1, getPtr(W), visible);
    cublasSgemm('n', 't', visible, hidden, batch, -rate / batch, getPtr(V1), visible, ...
                getPtr(H1), hidden, 1, getPtr(W), visible);
    GPUminus(V0, V1, V1);
    E(epoch, :) = E(epoch, :) + sum(V1 .^ 2);
  end
end
weights = single(W);
errors = single(sum(E, 2))';
end

function sigmoid(A)
% Changes the caller's variable.
GPUuminus(A, A);
GPUexp(A, A);
GPUplus(A, 1, A);
GPUrdivide(1, A, A);
end
