"""The papers' formulas in dense float64, sharing no code with gcnviz.nn."""

from math import log

import numpy as np
import torch


def normalised(A, left=0.5, right=0.5):
    degrees = np.where(A.any(axis=1), A.sum(axis=1), 1)
    return np.diag(degrees**-left) @ A @ np.diag(degrees**-right)


def operators(rule, A, self_loop=1.0, order=2):
    """The P_k of a layer Σ P_k H W_k."""
    eye = np.eye(len(A))
    S, looped = normalised(A), A + self_loop * eye
    values, U = np.linalg.eigh(eye - S)
    angles = np.arccos((2 * values / values.max() - 1).clip(-1, 1))
    return {
        "renormalized": [normalised(looped)],
        "random-walk": [normalised(looped, 1, 0)],
        "symmetric": [S],
        "single-parameter": [eye + S],
        "first-order": [eye, S],
        "chebyshev": [U * np.cos(k * angles) @ U.T for k in range(order + 1)],
        "sum": [looped],
        "mlp": [eye],
        "polynomial": [np.linalg.matrix_power(eye - S, k) for k in range(order + 1)],
    }[rule]


def stages(net):
    """Every stage, differentiable in the network's own parameters."""
    s, layers = net.settings, net.model.layers
    A = net.graph.adjacency.toarray()
    X = torch.tensor(net.input if isinstance(net.input, np.ndarray) else net.input.toarray())
    X = X.double()
    fixed = "mlp" if s.rule == "spectral" else s.rule
    Ps = [torch.tensor(P) for P in operators(fixed, A, s.self_loop, s.order)]
    P, sigma = Ps[0], ACTIVATIONS[s.activation]

    def bias(layer):
        return 0 if layer.bias is None else layer.bias.double()

    def linear(layer, H):
        return H @ layer.W[0].double() + bias(layer)

    def convolve(number, H):
        layer = layers[number]
        if number >= s.propagating:
            return linear(layer, H)
        if s.rule == "spectral":  # The basis is arbitrary within an eigenspace, so it is given.
            U = net.operator.double()
            return linear(layer, U @ torch.diag(layer.theta[:, 0].double()) @ U.T @ H)
        return sum(Pk @ H @ W.double() for Pk, W in zip(Ps, layer.W, strict=True)) + bias(layer)

    def power(k):
        return torch.linalg.matrix_power(P, k)

    H, steps = [X], range(1, s.depth + 1)
    if s.model == "jknet":
        for number in range(s.depth):
            H.append(sigma(convolve(number, H[-1])))
        return [*H[1:], linear(layers[-1], torch.hstack(H[1:]))]
    if s.model == "gcnii":
        H = [sigma(linear(layers[0], X))]
        for k in steps:
            beta = log(0.5 / k + 1)
            W = (1 - beta) * torch.eye(s.hidden) + beta * layers[k].W[0].double()
            H.append(sigma(((1 - s.alpha) * P @ H[-1] + s.alpha * H[0]) @ W))
        return [*H[1:], linear(layers[-1], H[-1])]
    if s.model == "sgc":
        H = [power(k) @ X @ layers[0].W[0].double() for k in steps]
        return [*H[:-1], H[-1] + bias(layers[0])]
    if s.model in ("appnp", "gpr"):
        Z = linear(layers[1], sigma(linear(layers[0], X)))
        if s.model == "gpr":
            return [sum(net.model.gamma[j] * power(j) @ Z for j in range(k + 1)) for k in steps]
        walks = [(1 - s.alpha) ** k * power(k) @ Z for k in range(s.depth + 1)]
        return [s.alpha * sum(walks[:k]) + walks[k] for k in steps]
    if s.model == "label-propagation":
        for _ in steps:
            H.append(X + (1 - X.sum(dim=1, keepdim=True)) * (P @ H[-1]))
        return H[1:]
    for number in range(s.depth - 1):
        Z = convolve(number, H[-1])
        if s.model == "pairnorm":
            Z = (Z - Z.mean(dim=0)) / Z.var(dim=0, correction=0).sum().sqrt()
        H.append(sigma(Z) + (H[-1] if s.model == "residual" and number else 0))
    return [*H[1:], convolve(s.depth - 1, H[-1])]


ACTIVATIONS = {
    "relu": lambda Z: Z * (Z > 0),
    "tanh": lambda Z: 2 * torch.sigmoid(2 * Z) - 1,
    "elu": lambda Z: torch.where(Z > 0, Z, Z.exp() - 1),
    "linear": lambda Z: Z,
}
