"""Which form of the graph a user's function is given, and whether it uses the edges' weights."""

import pytest
import torch
import torch.nn.functional as F
from torch import nn
from torch_geometric import nn as geometric
from torch_geometric.nn.conv.gcn_conv import gcn_norm
from torch_geometric.utils import to_dense_adj, to_undirected

from gcnviz import UserError
from gcnviz.tracing.adjacency import Edges
from gcnviz.tracing.graph_forms import GraphForm, choose_form, weights_note

NODES, COO, CSR, DENSE = 9, torch.sparse_coo, torch.sparse_csr, torch.strided
X = torch.randn(NODES, 4, generator=torch.Generator().manual_seed(0))
ARCS = torch.tensor([[0, 0, 1, 2, 3, 4, 5, 6, 7, 2], [1, 2, 2, 3, 4, 5, 6, 7, 8, 2]])
DIRECTED = Edges(ARCS, torch.arange(1.0, 11), NODES)
EDGES = Edges(to_undirected(ARCS[:, :-1]), None, NODES)
WEIGHTED = EDGES._replace(weights=1.0 + EDGES.ends.sum(dim=0))


def model(name, mix, **facts):
    """A module whose second argument has this name. `mix(h, graph)` is a function or a layer."""
    scope = {}
    exec(f"def forward(self, x, {name}): return self.mix(self.dense(x), {name})", scope)
    module = type("Made", (nn.Module,), {"forward": scope["forward"], **facts})()
    module.dense, module.mix = nn.Linear(4, 4), mix
    return module


def dead(network):
    """Its first layer's output never reaches its last."""
    nn.init.constant_(network.convs[1].bias, -100)
    return network


def masked_attention(h, adj):
    return torch.where(adj > 0, h @ h.T, -9e15).softmax(dim=1) @ h


def normalises(h, adj):
    looped = adj + torch.eye(len(adj))
    scale = looped.sum(dim=1).rsqrt()
    return scale[:, None] * looped * scale @ h


def averages(h, adj):
    return adj @ h / (adj @ h.new_ones(len(h), 1))


def pair_norm(h, adj):
    h = adj.mm(h)
    return h / h.norm(dim=1, keepdim=True)


class DropsEntries(nn.Dropout):
    def forward(self, h, adj):
        return super().forward(adj) @ h


class NormalisesFirst(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv = geometric.GCNConv(4, 4, normalize=False)

    def forward(self, h, graph):
        return self.conv(h, *gcn_norm(graph, num_nodes=len(h), add_self_loops=False))


def test_the_normalised_matrix_of_a_directed_list_is_that_of_gcn_norm():
    right = to_dense_adj(*(normed := gcn_norm(*DIRECTED))[:1], edge_attr=normed[1])[0]
    for layout in (COO, CSR, DENSE):
        adj_t = GraphForm("normalised", layout, is_transposed=True).arguments(DIRECTED).graph
        assert adj_t.layout == layout
        torch.testing.assert_close(adj_t.to_dense(), right.T)


def test_the_other_matrices_equal_their_dense_formulas():
    A = to_dense_adj(ARCS[:, :-1], edge_attr=DIRECTED.weights[:-1])[0]
    looped, edges = A + torch.eye(NODES), Edges(ARCS[:, :-1], DIRECTED.weights[:-1], NODES)
    mean = looped / looped.sum(dim=1, keepdim=True)
    for name, right in {"adjacency": A, "self-loops": looped, "row-normalised": mean}.items():
        torch.testing.assert_close(GraphForm(name, DENSE).arguments(edges).graph, right)


@pytest.mark.parametrize(
    ("name", "mix", "scaling", "layout"),
    [
        ("adj", lambda h, adj: torch.spmm(adj, h), "normalised", COO),
        ("A", lambda h, adj: adj @ h, "normalised", COO),
        ("support", lambda h, adj: torch.mm(adj, h), "normalised", COO),
        ("g", pair_norm, "normalised", COO),
        ("adj", masked_attention, "normalised", DENSE),
        ("adj", normalises, "adjacency", DENSE),
        ("adj", averages, "adjacency", COO),
        ("adj", lambda h, adj: F.normalize(adj, p=1) @ h, "adjacency", DENSE),
        ("adj", lambda h, adj: pair_norm(h.detach(), adj), "normalised", COO),
        ("adj", DropsEntries(), "normalised", DENSE),
        ("adj", geometric.DenseGCNConv(4, 4), "adjacency", DENSE),
        ("adj", geometric.DenseGINConv(nn.Identity()), "adjacency", DENSE),
        ("adj", lambda h, ends: h.index_add(0, ends[1], h[ends[0]]), "edge_index", None),
        ("adj_t", geometric.GCNConv(4, 4, cached=True), "edge_index", None),
        ("adj_t", geometric.SAGEConv(-1, 4), "edge_index", None),
        ("adj_t", geometric.GINConv(nn.Identity()), "edge_index", None),
        ("adj_t", NormalisesFirst(), "edge_index", None),
        ("adj_t", geometric.GCNConv(4, 4, normalize=False), "normalised", CSR),
        ("g", geometric.APPNP(2, 0.1, normalize=False), "normalised", CSR),
        ("adj_norm", geometric.GCNConv(4, 4), "adjacency", CSR),
    ],
)
def test_the_form_follows_from_what_the_function_does(name, mix, scaling, layout):
    form = choose_form(model(name, mix), X, EDGES)
    assert (form.scaling, form.layout) == (scaling, layout)
    is_clear = layout is None and isinstance(mix, geometric.MessagePassing)
    assert form.note == "" if is_clear else f"{name} was given {form.words}" in form.note


def test_code_that_divides_by_a_degree_of_zero_gets_self_loops():
    lonely = Edges(EDGES.ends[:, (EDGES.ends != 8).all(dim=0)], None, NODES)
    assert choose_form(model("adj", averages), X, lonely).scaling == "self-loops"


class Encoder(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv = geometric.GCNConv(4, 4, normalize=False)

    def encode(self, x, adj):
        return self.conv(x, adj)

    def weighted(self, x, edge_index, edge_weight):
        return self.conv(x, edge_index, edge_weight)


@pytest.mark.parametrize("method", ["encode", "weighted"])
def test_layers_that_do_not_normalise_give_what_those_that_do_give(method):
    encoder, right = Encoder(), geometric.GCNConv(4, 4)
    right.load_state_dict(encoder.conv.state_dict())
    function = getattr(encoder, method)
    graph, named = choose_form(function, X, DIRECTED).arguments(DIRECTED)
    torch.testing.assert_close(function(X, graph, **named), right(X, *DIRECTED[:2]))


def test_an_edge_index_stays_a_list_of_edges_and_plain_sums_are_named():
    form = choose_form(model("edge_index", geometric.GCNConv(4, 4, normalize=False)), X, EDGES)
    assert form.arguments(EDGES).graph is EDGES.ends and "normalize=False" in form.note


def test_a_module_can_name_its_form():
    form = choose_form(model("adj", pair_norm, graph_form="row-normalized"), X, EDGES)
    assert (form.scaling, form.note) == ("row-normalised", "")
    with pytest.raises(UserError, match=r"graph_form is 'dense'\. It must be one of"):
        choose_form(model("adj", pair_norm, graph_form="dense"), X, EDGES)


def test_a_function_that_accepts_no_form_is_told_which_one_the_error_is_for():
    with pytest.raises(UserError, match=r"line \d+.*adj was given the dense.*other forms"):
        choose_form(model("adj", lambda h, adj: adj @ h.T), X, EDGES)
    with pytest.raises(UserError, match=r"ZeroDivisionError: division by zero\.$"):
        choose_form(model("adj", lambda h, adj: 1 / 0), X, EDGES)


def test_the_trials_leave_no_mark():
    conv = geometric.GCNConv(4, 4, cached=True)
    module, x = model("adj_t", conv), X.clone()
    module.dense = nn.Sequential(nn.ReLU(inplace=True), nn.Dropout(), nn.BatchNorm1d(4))
    state = torch.get_rng_state()
    choose_form(module, x, EDGES)
    assert conv._cached_edge_index is None and not module.dense[2].running_mean.any()
    assert torch.equal(x, X) and torch.equal(state, torch.get_rng_state())


@pytest.mark.parametrize(
    ("module", "is_used"),
    [
        (geometric.GCN(4, 4, 2, dropout=0.5, cached=True), True),
        (geometric.GraphSAGE(4, 4, 2, dropout=0.5), False),
        (geometric.GAT(4, 4, 2), False),
        (geometric.GIN(4, 4, 2), False),
        (model("adj", pair_norm), True),
        (dead(geometric.GCN(4, 4, 3)), True),
        (model("adj", masked_attention), False),
    ],
)
def test_weights_that_change_nothing_are_said_to(module, is_used):
    form = choose_form(module, X, WEIGHTED)
    assert ("are not used" in weights_note(module, X, WEIGHTED, form)) != is_used
    assert weights_note(module, X, EDGES, form) == ""
