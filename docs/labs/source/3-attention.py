# %% [markdown]
# # Lab 3: write attention
#
# A GCN weighs each neighbour by degrees alone. A graph attention network, or GAT (Veličković et al.
# 2018), computes those weights from the features at the two ends of each edge. You will write it
# with dense matrices, then on a list of edges, and match it with the layer that gcnviz trains. It
# takes about an hour, and follows lab 1.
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
from gcnviz.labs import attention as check

graph = gcnviz.Experiment("dozen").load_graph()
A = torch.tensor(graph.adjacency.toarray()).float()
print("The first edges, as columns (source, target):", edges_of(graph)[:, :8], sep="\n")

# %% [markdown]
# ## 1. Scores
#
# Let $z_i$ be node $i$'s features after the weights, so that $Z = XW$. How much node $i$ wants to
# hear node $j$ is the score
#
# $$e_{ij} = \mathrm{LeakyReLU}(a_0 \cdot z_i + a_1 \cdot z_j).$$
#
# The two vectors $a_0$ and $a_1$ are learned, and are the rows of `a`. The LeakyReLU,
# `nn.functional.leaky_relu`, multiplies negative numbers by a slope, which here is 0.2.
#
# Compute the score of every pair, whether or not an edge joins it. Each of the two products is
# one number for each node, and a column plus a row gives a matrix.


# %%
def scores(z, a):
    """(nodes, width) and (2, width) -> (nodes, nodes), with e_ij at [i, j]"""
    # solution
    own, other = z @ a[0], z @ a[1]
    return nn.functional.leaky_relu(own[:, None] + other[None, :], 0.2)
    # end


check.scores(scores)

# %% [markdown]
# ## 2. Shares
#
# A node listens only to its neighbours and to itself. Call that set $N(i)$. A softmax turns their
# scores into shares, the **attention coefficients**, which are positive and sum to 1:
#
# $$\alpha_{ij} = \frac{\exp e_{ij}}{\sum_{k \in N(i)} \exp e_{ik}} \quad \text{for } j \in N(i),$$
#
# and every other node gets a share of 0. `A` has no self-loops. Which score would make a softmax
# give exactly 0? Look up `masked_fill`.


# %%
def shares(e, A):
    """(nodes, nodes) and (nodes, nodes) -> (nodes, nodes), with α_ij at [i, j]"""
    # solution
    is_stranger = A + torch.eye(len(A), device=A.device) == 0
    return e.masked_fill(is_stranger, -torch.inf).softmax(dim=1)
    # end


check.shares(shares)


# %%
def random_shares():
    alpha = shares(scores(torch.randn(graph.nodes, 4), torch.randn(2, 4)), A)
    labels = {"x": "j, who is heard", "y": "i, who listens", "color": "share"}
    names = graph.node_names
    return px.imshow(alpha, x=names, y=names, labels=labels, color_continuous_scale="Blues")


check.scores(scores) and check.shares(shares) and random_shares()

# %% [markdown]
# Run that cell a few times, for other random features. The pattern of the edges stays, and the
# shares on it change. Unlike the GCN's matrix, this one is not symmetric.
#
# ## 3. A softmax on the edges
#
# Scoring all pairs wastes work, since most get no share. From here on there is one score for each
# column (source, target) of `edge_index`. The source $j$ is heard, and the target $i$ listens. So
# the edges that **arrive at one target** share one softmax.
#
# Write it with no matrix of nodes × nodes and no Python loop. Here `edge_index` already has its
# self-loops, and is in no particular order.
#
# In float32, $\exp 89$ overflows. Adding one number to all of a node's scores does not change its
# shares, so first subtract each target's largest score. These help:
#
# | call | gives |
# |---|---|
# | `start.index_add(0, index, values)` | `start`, with each `values[k]` added at `index[k]` |
# | `start.scatter_reduce(0, index, values, "amax")` | the same with the largest, `start` included |
# | `per_node[index]` | a node's number, for each edge |


# %%
def edge_softmax(e, edge_index, nodes):
    """(edges,), (2, edges) and the number of nodes -> (edges,)"""
    # solution
    target = edge_index[1]
    largest = e.new_full((nodes,), -torch.inf).scatter_reduce(0, target, e.detach(), "amax")
    terms = (e - largest[target]).exp()
    return terms / e.new_zeros(nodes).index_add(0, target, terms)[target]
    # end


check.edge_softmax(edge_softmax)

# %% [markdown]
# ## 4. The layer
#
# Now put the steps together. Add the self-loops, compute $Z = XW$, score each edge, and turn the
# scores into shares. Node $i$'s output is then
#
# $$\sum_{j \in N(i)} \alpha_{ij} \, z_j.$$
#
# The parameters are $W$, (inputs, outputs), and $a$, (2, outputs). Both start at random, for
# example by `nn.init.xavier_uniform_`. There is no bias and no activation.
#
# The check copies your weights into gcnviz's own layer, and compares the outputs.


# %%
def with_loops(edge_index, nodes):
    loops = torch.arange(nodes, device=edge_index.device).expand(2, -1)
    return torch.cat([edge_index, loops], dim=1)


class Attention(nn.Module):
    def __init__(self, inputs, outputs):
        super().__init__()
        # solution
        self.W = nn.Parameter(nn.init.xavier_uniform_(torch.empty(inputs, outputs)))
        self.a = nn.Parameter(nn.init.xavier_uniform_(torch.empty(2, outputs)))
        # end

    def forward(self, x, edge_index):
        """(nodes, inputs) and (2, edges), with no self-loops -> (nodes, outputs)"""
        # solution
        edge_index = with_loops(edge_index, len(x))
        source, target = edge_index
        z = x @ self.W
        own, other = z @ self.a[0], z @ self.a[1]
        e = nn.functional.leaky_relu(own[target] + other[source], 0.2)
        alpha = edge_softmax(e, edge_index, len(x))
        return torch.zeros_like(z).index_add(0, target, alpha[:, None] * z[source])
        # end


check.layer(Attention)

# %% [markdown]
# ## 5. Heads
#
# One set of shares is one opinion of which neighbours matter. A layer with several **heads** has
# several: each head is an `Attention` with weights of its own, and their outputs stand side by
# side, in order. Keep the heads in an `nn.ModuleList`.


# %%
class Heads(nn.Module):
    def __init__(self, inputs, outputs, heads):
        super().__init__()
        # solution
        self.heads = nn.ModuleList(Attention(inputs, outputs) for _ in range(heads))
        # end

    def forward(self, x, edge_index):
        """(nodes, inputs) and (2, edges) -> (nodes, heads × outputs)"""
        # solution
        return torch.cat([head(x, edge_index) for head in self.heads], dim=1)
        # end


check.heads(Heads)

# %% [markdown]
# ## 6. The network
#
# Stack `depth` layers. Each hidden layer has 4 heads of 8 units, and then an ELU,
# `nn.functional.elu`. The last layer has one head, and gives each node a raw score for each class.
# Mind the width that each layer is given, also when `depth` is 1.
#
# The check trains two layers on a graph of five planted communities, and compares their score with
# that of gcnviz's own GAT.


# %%
class GAT(nn.Module):
    def __init__(self, features, classes, depth):
        super().__init__()
        # solution
        widths = [features] + [4 * 8] * (depth - 1)
        self.hidden = nn.ModuleList(Heads(inputs, 8, 4) for inputs in widths[:-1])
        self.output = Attention(widths[-1], classes)
        # end

    def forward(self, x, edge_index):
        """(nodes, features) and (2, edges) -> (nodes, classes)"""
        # solution
        for layer in self.hidden:
            x = nn.functional.elu(layer(x, edge_index))
        return self.output(x, edge_index)
        # end


finished = check.network(GAT)
print(finished)

# %% [markdown]
# gcnviz can train your network like one of its own. It scores better on its training nodes than
# on the validation nodes, whose classes do not enter its loss. Unlike gcnviz's own GAT, it has no
# dropout to narrow that gap.

# %%
finished and gcnviz.figures.curves(gcnviz.train(EXPERIMENT.change(model=GAT)))

# %% [markdown]
# ## A closing question
#
# One might hope that attention lets each node pick the neighbours that resemble it. This cell
# draws random features, and has each of six nodes rank all six by its scores, the favourite first.


# %%
def rankings():
    return scores(torch.randn(6, 4), torch.randn(2, 4)).argsort(dim=1, descending=True)


check.scores(scores) and rankings()

# %% [markdown]
# Run it a few times. What do the rows have in common, and why must they, whatever $W$ and $a$ are?
# Can one head learn to prefer the neighbours of a node's own class? Change the formula of
# exercise 1 so that it could.
#
# solution
# **Answer.** All rows are the same. Within row $i$, the term $a_0 \cdot z_i$ is a constant, and the
# LeakyReLU keeps the order of what it is given. So every node ranks by $a_1 \cdot z_j$ alone: if
# one node prefers $j$ to $k$, all do. A head can learn whom to trust, but not who is alike. The
# two ends must meet before the score is summed to one number, as in $e_{ij} = z_i \cdot z_j$, or
# in $e_{ij} = a \cdot \mathrm{LeakyReLU}(x_i W_0 + x_j W_1)$.
# end
