# %% [markdown]
# # Lab 1: write a GCN layer
#
# You will build the layer of Kipf and Welling (2017) from a list of edges, match it with the one
# that gcnviz trains, and stack it into a network. It takes about an hour. You need matrix products
# and a little torch.
#
# Write each answer in place of `raise NotImplementedError`, and run its cell. The last line calls
# a check, which says what is wrong or that you are right. A picture that needs your answer
# appears once that answer passes.

# %%
import plotly.express as px
import torch
from torch import nn

import gcnviz
from gcnviz.labs import EXPERIMENT, edges_of
from gcnviz.labs import gcn_layer as check

graph = gcnviz.Experiment("dozen").load_graph()
x, edge_index = torch.tensor(graph.features), edges_of(graph)
print("Each node's number:", x[:, 0])
print("The first edges:", edge_index[:, :8], sep="\n")

# %% [markdown]
# This graph has twelve nodes, named A to L, in two groups of six. Each carries one number. The
# numbers are negative in the first group and positive in the second, except on C and J.
#
# `x` has a row for each node, which holds the node's **features**. `edge_index` has a column
# (source, target) for each edge, and lists every edge in both directions. It has no edge from a
# node to itself.
#
# ## 1. The adjacency matrix
#
# $A_{ij}$ is 1 if an edge joins $i$ and $j$, and otherwise 0. Build it, as a tensor of floats.
# Indexing with two tensors, as in `M[rows, columns]`, reaches many entries at once.
#
# A tensor is kept on a **device**: the CPU, or a GPU. torch makes new tensors on the CPU, and
# cannot combine them with those on a GPU. So give each new tensor the device of an input, as in
# `torch.zeros(3, 3, device=edge_index.device)`. Your code then runs on any machine.


# %%
def adjacency(edge_index, nodes):
    """(2, edges) and the number of nodes -> (nodes, nodes)"""
    # solution
    A = torch.zeros(nodes, nodes, device=edge_index.device)
    A[edge_index[1], edge_index[0]] = 1
    return A
    # end


check.adjacency(adjacency)

# %% [markdown]
# ## 2. One hop
#
# Row $i$ of $AX$ is the sum of the features of $i$'s neighbours. Their number is $i$'s **degree**.
#
# Give each node the mean of its neighbours' features, without its own. A node with no neighbours
# gets zeros. Before you run it, work out what C gets: its neighbours are A, B, D and E.


# %%
def neighbour_mean(A, x):
    """(nodes, nodes) and (nodes, features) -> (nodes, features)"""
    # solution
    degrees = A.sum(dim=1, keepdim=True)
    return A @ x / degrees.clamp(min=1)
    # end


check.neighbour_mean(neighbour_mean)


# %%
def before_and_after():
    after = neighbour_mean(adjacency(edge_index, graph.nodes), x)
    table = {"node": graph.node_names, "before": x[:, 0], "after": after[:, 0]}
    return px.bar(table, x="node", y=["before", "after"], barmode="group")


check.adjacency(adjacency) and check.neighbour_mean(neighbour_mean) and before_and_after()

# %% [markdown]
# The neighbours have put C and J right: every number in the first group now lies below every number
# in the second. That is why a GCN works on graphs whose edges mostly join nodes of one class.
#
# ## 3. The GCN's operator
#
# The GCN changes that mean in two ways. Each node gets a **self-loop**, so that it keeps some of
# its own features. And each edge is scaled by the degrees of *both* its ends, so that the matrix
# stays symmetric:
#
# $$\tilde A = A + I, \qquad \tilde d_i = \sum_j \tilde A_{ij}, \qquad
# \hat A_{ij} = \frac{\tilde A_{ij}}{\sqrt{\tilde d_i \, \tilde d_j}}.$$
#
# Compute $\hat A$. In papers it is written $\tilde D^{-1/2} \tilde A \tilde D^{-1/2}$, where
# $\tilde D$ has the degrees on its diagonal.


# %%
def normalise(A):
    """(nodes, nodes) -> (nodes, nodes)"""
    # solution
    looped = A + torch.eye(len(A), device=A.device)
    scale = looped.sum(dim=1) ** -0.5
    return scale[:, None] * looped * scale[None, :]
    # end


check.normalise(normalise)

# %% [markdown]
# ## 4. Without the matrix
#
# With 200,000 nodes, a dense $\hat A$ takes 160 GB, and nearly all of it is zeros. So libraries
# **pass messages**: each edge takes its source's features, scales them by $\hat A_{ij}$, and adds
# them to its target's sum. The self-loops are edges like any other.
#
# Compute $\hat A X$ in that way, with no matrix of nodes × nodes and no Python loop. These help:
#
# | call | gives |
# |---|---|
# | `torch.arange(n, device=x.device).expand(2, n)` | a self-loop for each of `n` nodes |
# | `torch.bincount(index, minlength=n)` | how often each of `n` nodes occurs in `index` |
# | `x[index]` | one row of `x` for each number in `index` |
# | `total.index_add(0, index, rows)` | `total`, with `rows[k]` added to its row `index[k]` |


# %%
def propagate(x, edge_index):
    """(nodes, features) and (2, edges) -> (nodes, features)"""
    # solution
    loops = torch.arange(len(x), device=x.device).expand(2, -1)
    source, target = torch.cat([edge_index, loops], dim=1)
    scale = torch.bincount(target) ** -0.5
    messages = (scale[source] * scale[target])[:, None] * x[source]
    return torch.zeros_like(x).index_add(0, target, messages)
    # end


check.propagate(propagate)


# %%
def many_hops():
    numbers = [x]
    for _ in range(100):
        numbers.append(propagate(numbers[-1], edge_index))
    table = dict(zip(graph.node_names, torch.cat(numbers, dim=1), strict=True))
    return px.line(table, labels={"index": "hops", "value": "number", "variable": "node"})


check.propagate(propagate) and many_hops()

# %% [markdown]
# Within a few hops, each group gathers on its own side of zero. Then the two groups draw together
# too, slowly, since only one edge joins them. The first effect removes noise. The second is
# **over-smoothing**, which lab 2 returns to.
#
# ## 5. The layer
#
# A layer mixes the nodes with $\hat A$, and the features with learned weights:
#
# $$Z = \hat A X W + b.$$
#
# $W$ is (inputs, outputs), and starts at random, for example by `nn.init.xavier_uniform_`. The
# bias $b$ has one number for each output, and starts at zero. Wrap both in `nn.Parameter`, so that
# training finds them. Parameters need no `device`, since they move with their module. The layer
# has no activation.
#
# The check copies your weights into gcnviz's own layer, and compares the outputs.


# %%
class GraphConvolution(nn.Module):
    def __init__(self, inputs, outputs):
        super().__init__()
        # solution
        self.W = nn.Parameter(nn.init.xavier_uniform_(torch.empty(inputs, outputs)))
        self.b = nn.Parameter(torch.zeros(outputs))
        # end

    def forward(self, x, edge_index):
        """(nodes, inputs) and (2, edges) -> (nodes, outputs)"""
        # solution
        return propagate(x @ self.W, edge_index) + self.b
        # end


check.layer(GraphConvolution)

# %% [markdown]
# ## 6. The network
#
# Stack `depth` of your layers, with a ReLU between each and the next. Hidden layers have 16 units.
# The last layer gives each node a raw score for each class, with no activation and no softmax.
# Keep the layers in an `nn.ModuleList`.
#
# The check trains two layers on a graph of five planted communities, from 20 labelled nodes in
# each. It compares their score with that of gcnviz's own GCN.


# %%
class GCN(nn.Module):
    def __init__(self, features, classes, depth):
        super().__init__()
        # solution
        widths = [features] + [16] * (depth - 1) + [classes]
        layers = [GraphConvolution(widths[k], widths[k + 1]) for k in range(depth)]
        self.layers = nn.ModuleList(layers)
        # end

    def forward(self, x, edge_index):
        """(nodes, features) and (2, edges) -> (nodes, classes)"""
        # solution
        for layer in self.layers[:-1]:
            x = layer(x, edge_index).relu()
        return self.layers[-1](x, edge_index)
        # end


finished = check.network(GCN)
print(finished)

# %% [markdown]
# gcnviz can train your network like one of its own. Here is the t-SNE of its class scores, with a
# colour for each true class.

# %%
experiment = EXPERIMENT.change(model=GCN)
finished and gcnviz.figures.embedding(gcnviz.train(experiment), layer=2)

# %% [markdown]
# ## What did the edges add?
#
# A claim needs a **control**: the same run, with one thing changed. With `propagating=0`, gcnviz
# gives your layers no edges but self-loops, so each node is classified by its own features alone.
#
# **Homophily** is the share of edges that stay within a class. With five classes, 0.2 is what
# random edges give. Predict the four scores, and then run the cell.


# %%
def with_and_without_edges():
    scores = {}
    for homophily in (0.75, 0.2):
        for hops in (2, 0):
            run = gcnviz.train(experiment.change(homophily=homophily, propagating=hops))
            scores[f"homophily {homophily}, {hops} hops"] = round(run.score("validation"), 2)
    return scores


finished and with_and_without_edges()

# %% [markdown]
# ## A closing question
#
# With random edges, your GCN does worse than with no edges at all. Why can training not simply
# learn to ignore them? Change the layer's formula so that it could.
#
# solution
# **Answer.** A node's own features and its neighbours' are added up before anything can tell them
# apart: they pass through the same $W$, and $\hat A$ is fixed. Give the node weights of its own, as
# in $Z = X W_0 + \hat A X W_1 + b$, and $W_1 = 0$ ignores the edges. That makes it
# possible, but not certain: with few labels, training may use $W_1$ to fit noise.
# end
