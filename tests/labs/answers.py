"""Answers that students might give, by the name of the solution that each stands in for.

An answer is either pairs of (old, new) text to replace in that solution, or one piece of code.
A wrong one starts with words that its verdict must have.
"""

from tests.labs.notebooks import LABS

GCN, DEEP, GAT = LABS
EXERCISES = {
    "adjacency": (GCN, "adjacency"),
    "neighbour_mean": (GCN, "neighbour_mean"),
    "normalise": (GCN, "normalise"),
    "propagate": (GCN, "propagate"),
    "GraphConvolution": (GCN, "layer"),
    "GCN": (GCN, "network"),
    "dead_share": (DEEP, "dead_share"),
    "spread": (DEEP, "spread"),
    "control": (DEEP, "control"),
    "cured_a": (DEEP, "cure", "A"),
    "cured_b": (DEEP, "cure", "B"),
    "cured_c": (DEEP, "cure", "C"),
    "scores": (GAT, "scores"),
    "shares": (GAT, "shares"),
    "edge_softmax": (GAT, "edge_softmax"),
    "Attention": (GAT, "layer"),
    "Heads": (GAT, "heads"),
    "GAT": (GAT, "network"),
}

SCALED = "scale[:, None] * looped * scale[None, :]"
SUMMED = "return torch.zeros_like(x).index_add(0, target, messages)"
LOOPED = """x = torch.zeros_like(x)
    for node, message in zip(target, messages):
        x[node] += message
    return x"""
WEIGHT = "nn.Parameter(nn.init.xavier_uniform_(torch.empty(inputs, outputs)))"
LAST = "self.layers[-1](x, edge_index)"
MASKED = "e.masked_fill(is_stranger, -torch.inf).softmax(dim=1)"
EDGES_FOR_TWO = """
    class cured_a(Network):
        def __init__(self, *sizes):
            super().__init__(*sizes, nn.init.eye_, 0, nn.functional.elu)

        def forward(self, h, edge_index):
            for k, layer in enumerate(self.layers):
                h = layer(h, edge_index if k < 2 else edge_index[:, :0])
            return self.output(h)
"""

WRONG = {
    "adjacency": [
        ("no self-loops", "zeros(nodes, nodes,", "eye(nodes,"),
        ("counts twice", "return A", "return A + A.T"),
        ("Whole rows", "edge_index[1], edge_index[0]", "edge_index"),
        ("is lost", "nodes, nodes,", "2 * [int(edge_index.max()) + 1],"),
        ("`return` missing", "return A", "pass"),
        ("type ndarray", "return A", "return A.numpy()"),
        ("writes to a copy", "edge_index[1], edge_index[0]", "edge_index[1]][edge_index[0]"),
        ("float32", "return A", "return A.long()"),
        ("dense matrix", "return A", "return A.to_sparse()"),
        ("line 5: return B", "return A", "return B"),
    ],
    "neighbour_mean": [
        ("neighbours' sum", " / degrees.clamp(min=1)", ""),
        ("0 by 0", ".clamp(min=1)", ""),
        ("its own degree", "A @ x / degrees.clamp(min=1)", "(A / A.sum(1)) @ x"),
        ("the shape is (5,), not (12, 5)", "A @ x / degrees.clamp(min=1)", "x.mean(0)"),
    ],
    "normalise": [
        ("no self-loops", " + torch.eye(len(A), device=A.device)", ""),
        ("before the self-loops", "looped.sum", "A.sum"),
        ("rows sum to 1", SCALED, "looped / looped.sum(1, keepdim=True)"),
        ("columns sum to 1", "[:, None]", ""),
        ("entry by entry", SCALED, "scale.diag() * looped * scale.diag()"),
        ("square roots", "-0.5", "-1"),
        ("in place", "A + torch.eye(len(A), device=A.device)", "A.fill_diagonal_(1)"),
        ("entry [0, 0] is 0.66667, not 0.33333", SCALED, f"2 * {SCALED}"),
    ],
    "propagate": [
        ("no self-loops", "torch.cat([edge_index, loops], dim=1)", "edge_index"),
        ("to itself", "x[source]", "x[target]"),
        ("only one", SUMMED, "x = 0 * x; x[target] += messages; return x"),
        ("dense matrix", SUMMED, "return normalise(adjacency(edge_index, len(x))) @ x"),
        ("is that kept", SUMMED, "x = 0 * x; x.index_add(0, target, messages); return x"),
        ("on top of x", "torch.zeros_like(x).index_add", "x.index_add"),
        ("loops over", SUMMED, LOOPED),
        ("no gradient", "x[source]", "x.detach()[source]"),
    ],
    "GraphConvolution": [
        ("before the hop", "W, edge_index) + self.b", "W + self.b, edge_index)"),
        ("never added", " + self.b", ""),
        ("applies a ReLU", "return propagate", "return (propagate", "+ self.b", "+ self.b).relu()"),
        ("class or function itself", "GraphConvolution = GraphConvolution(5, 3)"),
        ("plain tensor", WEIGHT, "torch.randn(inputs, outputs)"),
        ("start equal", WEIGHT, "nn.Parameter(torch.zeros(inputs, outputs))"),
        ("`W` is never given", WEIGHT, "nn.Parameter(torch.empty(inputs, outputs))"),
        ("`W` is never given", WEIGHT, "nn.Parameter(torch.Tensor(inputs, outputs))"),
        ("No gradient reaches `W`", "@ self.W", "@ self.W.data"),
    ],
    "GCN": [
        ("plain list", "nn.ModuleList(layers)", "layers"),
        ("no activation", ".relu()", ""),
        ("ends with a softmax", LAST, f"{LAST}.softmax(1)"),
        ("follows the last layer", LAST, f"{LAST}.relu()"),
        ("up to 3 hops", "widths = ", "depth += 1; widths = "),
        ("two outputs", "layer(x, edge_index)", "nn.functional.dropout(layer(x, edge_index))"),
        ("pass mark", "[16]", "[1]", ".relu()", ".tanh()"),
    ],
    "dead_share": [
        ("share of entries", ".all(dim=0)", ""),
        ("share of nodes", "dim=0", "dim=1"),
        ("negative units", "h == 0", "h <= 0"),
        ("tiny units", "h == 0", "h.abs() < 1e-6"),
        ("can cancel", "(h == 0).all(dim=0)", "(h.sum(0) == 0)"),
        ("not their share", "mean()", "sum()"),
    ],
    "spread": [
        ("not scaled", " / torch.where(lengths > 0, lengths, 1)", ""),
        ("row of zeros", "torch.where(lengths > 0, lengths, 1)", "lengths"),
        ("small number", "torch.where(lengths > 0, lengths, 1)", "(lengths + 1e-8)"),
        ("root is missing", ".sqrt()", ""),
        ("over the units too", ".sum(dim=1)", ""),
    ],
    "control": [
        ("changes the depth", "propagating=2", "depth=2"),
        ("changes `seed`", "propagating=2", "propagating=2, seed=1"),
        ("0 of its 5 layers", "propagating=2", "propagating=0"),
        ("changes `epochs`", "experiment.change(", "gcnviz.Experiment(depth=experiment.depth, "),
    ],
    "cured_a": [
        ("units are dead", "cured_a = network_a"),
        ("running statistics", "0, torch.relu", "-9, nn.Sequential(nn.ReLU(), nn.BatchNorm1d(32))"),
        ("only 2 of its 5", EDGES_FOR_TWO),
    ],
    "cured_b": [("signal vanishes", "cured_b = network_b")],
    "cured_c": [
        ("nodes grow alike", "cured_c = cured_b"),
        ("must keep all 16", "classes, depth, nn", "classes, 2, nn"),
    ],
    "scores": [
        ("swapped", "own, other = ", "other, own = "),
        ("default slope", ", 0.2", ""),
        ("not for each pair", "own[:, None] + other[None, :]", "own + other"),
    ],
    "shares": [
        ("leave a node", "dim=1", "dim=0"),
        ("exp(0) is 1", "-torch.inf", "0"),
        ("no self-loops", " + torch.eye(len(A), device=A.device)", ""),
        ("after the softmax", MASKED, "e.softmax(1) * ~is_stranger"),
        ("overflows", MASKED, "(terms := e.exp() * ~is_stranger) / terms.sum(1, keepdim=True)"),
    ],
    "edge_softmax": [
        ("swapped", "edge_index[1]", "edge_index[0]"),
        ("overflows", " - largest[target]", ""),
        ("round to zero", "largest[target]", "e.max()"),
        ("over all the edges", "edge_softmax = lambda e, edge_index, nodes: e.softmax(0)"),
        ("no gradient", "(e - ", "(e.detach() - "),
    ],
    "Attention": [
        ("no self-loops", "with_loops(edge_index, len(x))", "edge_index"),
        ("default slope", ", 0.2", ""),
        ("its own features back", "z[source]", "z[target]"),
        ("leave a node", "(e, edge_index,", "(e, edge_index.flip(0),"),
        ("No gradient reaches `a`", "alpha[:, None]", "alpha[:, None].detach()"),
    ],
    "Heads": [
        ("one and the same", " for _ in range(heads))", "] * heads)", "List(", "List(["),
        ("nodes' axis", "dim=1", "dim=0"),
        ("averaged", "torch.cat", "torch.stack", "dim=1)", "dim=0).mean(0)"),
        ("plain list", "nn.ModuleList", "list"),
    ],
    "GAT": [
        ("no activation", "nn.functional.elu", ""),
        ("follows the last", "self.output(x, edge_index)", "self.output(x, edge_index).tanh()"),
        ("`Attention.forward` raised RuntimeError", "4 * 8", "8"),
    ],
}

ALSO_RIGHT = {
    "adjacency": [("return A", "return (A + A.T > 0).float()")],
    "normalise": [(SCALED, "scale.diag() @ looped @ scale.diag()")],
    "propagate": [
        (", device=x.device", ""),
        (SUMMED, "return (0 * x).index_put((target,), messages, accumulate=True)"),
        ("source, target = ", "target, source = "),
    ],
    "GraphConvolution": [
        (
            """
            class GraphConvolution(nn.Linear):
                def forward(self, x, edge_index):
                    return super().forward(propagate(x, edge_index))
            """,
        )
    ],
    "GCN": [(".relu()", ".tanh()", LAST, f"{LAST}.log_softmax(1)")],
    "dead_share": [("dead_share = lambda h: sum(not u.any() for u in h.T) / h.shape[1]",)],
    "spread": [("h / torch.where(lengths > 0, lengths, 1)", "nn.functional.normalize(h)")],
    "cured_a": [("0, torch.relu", "-1, nn.functional.elu")],
    "shares": [("-torch.inf", "-1e9")],
    "edge_softmax": [("e.detach()", "e")],
    "Attention": [
        ("own, other = ", "other, own = "),
        (
            "self.a = nn.Parameter(nn.init.xavier_uniform_(torch.empty(2, outputs)))",
            "self.a = nn.ModuleList(nn.Linear(outputs, 1, bias=False) for _ in 'ij')",
            "z @ self.a[0], z @ self.a[1]",
            "(a(z)[:, 0] for a in self.a)",
        ),
    ],
}
