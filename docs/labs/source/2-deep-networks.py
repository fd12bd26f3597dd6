# %% [markdown]
# # Lab 2: three deep networks that fail
#
# When a deep graph network fails, it is tempting to blame over-smoothing. Here are three that
# fail, each for another reason. You will measure their layers, run a control, name each cause,
# and cure it. It takes about an hour, and follows lab 1.
#
# Write each answer in place of `raise NotImplementedError` or `...`, and run its cell. The last
# line calls a check, which says what is wrong or that you are right. A picture that needs your
# answer appears once that answer passes.

# %%
import plotly.express as px
import torch
from torch import nn

import gcnviz
from gcnviz.labs import EXPERIMENT, edges_of
from gcnviz.labs import deep_networks as check

graph = EXPERIMENT.load_graph()
x, edge_index = torch.tensor(graph.features), edges_of(graph)
print(graph)

# %% [markdown]
# ## The three networks
#
# Each is a stack of GCN layers, $H' = \sigma(\hat A H W + b)$, and then a dense layer that gives
# the class scores. Leave this cell as it is: your cures will be new functions.

# %%
WIDTH = 32


class Layer(nn.Module):
    """`start` fills a matrix with its first weights, and `bias` is the first value of b."""

    def __init__(self, inputs, start, bias, activation):
        super().__init__()
        self.W = nn.Parameter(start(torch.empty(inputs, WIDTH)))
        self.b = nn.Parameter(bias * torch.ones(WIDTH))
        self.activation = activation

    def forward(self, h, edge_index):
        loops = torch.arange(len(h), device=h.device).expand(2, -1)
        source, target = torch.cat([edge_index, loops], dim=1)
        scale = torch.bincount(target)[:, None] ** -0.5
        z = scale * (h @ self.W)
        z = scale * torch.zeros_like(z).index_add(0, target, z.index_select(0, source))
        return self.activation(z + self.b)


class Network(nn.Module):
    def __init__(self, features, classes, depth, start, bias, activation):
        super().__init__()
        widths = [features] + [WIDTH] * (depth - 1)
        self.layers = nn.ModuleList(Layer(inputs, start, bias, activation) for inputs in widths)
        self.output = nn.Linear(WIDTH, classes)

    def forward(self, h, edge_index):
        for layer in self.layers:
            h = layer(h, edge_index)
        return self.output(h)


def network_a(features, classes, depth):
    return Network(features, classes, depth, nn.init.xavier_uniform_, -1, torch.relu)


def network_b(features, classes, depth):
    return Network(features, classes, depth, lambda W: W.normal_(std=0.01), 0, torch.tanh)


def network_c(features, classes, depth):
    return Network(features, classes, depth, nn.init.eye_, 0, nn.functional.elu)


# %% [markdown]
# Train them on a graph of five planted communities, where guessing scores about 20%. Every score
# in this lab is on the validation nodes, which are held out from training. The test nodes are held
# out too, and must play no part in choosing a network.

# %%
runs, untrained = {}, {}
for name, build in {"A": network_a, "B": network_b, "C": network_c}.items():
    depth = check.DEPTHS[name]
    untrained[name] = build(x.shape[1], graph.classes, depth)
    runs[name] = gcnviz.train(EXPERIMENT.change(model=build, depth=depth))
    print(f"{name}, with {depth} layers: {runs[name].score('validation'):.0%}")
print(f"gcnviz's own GCN, with 2 layers: {gcnviz.train(EXPERIMENT).score('validation'):.0%}")

# %% [markdown]
# All three are far behind two plain layers, and their scores do not say why. These are the
# suspects:
#
# | cause | what happens |
# |---|---|
# | `"dead-units"` | A ReLU's input is negative for every node. No signal or gradient passes. |
# | `"vanishing"` | Every layer shrinks the signal, so the output hardly depends on the input. |
# | `"over-smoothed"` | Every hop averages, until what the nodes share hides their differences. |
#
# ## 1. Dead units
#
# A layer's output `h` has a row for each node, its **embedding**, and a column for each **unit**. A
# unit is dead if it is exactly zero for every node. Compute the share of the units that are dead.


# %%
def dead_share(h):
    """(nodes, units) -> a number from 0 to 1"""
    # solution
    return (h == 0).all(dim=0).float().mean()
    # end


check.dead_share(dead_share)

# %% [markdown]
# ## 2. How different the nodes are
#
# Smoothing makes the nodes' embeddings point the same way. A measure of that must ignore their
# size, or it would fall for a vanishing signal too. So scale each to length 1,
# $u_i = h_i / \|h_i\|$, and take the root mean square distance from their mean $\bar u$. We call
# this the **spread**:
#
# $$\text{spread} = \sqrt{\frac1n \sum_i \|u_i - \bar u\|^2}.$$
#
# An embedding of zeros stays zero. Others may be as short as $10^{-10}$.


# %%
def spread(h):
    """(nodes, units) -> a number from 0 to 1"""
    # solution
    lengths = h.norm(dim=1, keepdim=True)
    rows = h / torch.where(lengths > 0, lengths, 1)
    return (rows - rows.mean(dim=0)).square().sum(dim=1).mean().sqrt()
    # end


check.spread(spread)

# %% [markdown]
# Here are your two measures, layer by layer, before any training.


# %%
@torch.no_grad()
def your_measures():
    points = []
    for name, network in untrained.items():
        h = x
        for number, layer in enumerate(network.layers, start=1):
            h = layer(h, edge_index)
            measures = {"dead share": float(dead_share(h)), "spread": float(spread(h))}
            points.append({"network": name, "layer": number, **measures})
    y = ["dead share", "spread"]
    return px.line(points, x="layer", y=y, color="network", facet_col="variable", markers=True)


check.dead_share(dead_share) and check.spread(spread) and your_measures()

# %% [markdown]
# On the left, the lines of B and C lie on each other. On the right, the spread falls in all three,
# so a low spread alone does not show that the hops are to blame.
#
# `gcnviz.inspect` takes such measures of any torch module, with the size of each layer's signal and
# of its gradient. It reports symptoms, and names no cause. Look at each network in turn.

# %%
suspect = untrained["A"]  # Then "B" and "C".
gcnviz.inspect(suspect, graph)

# %%
gcnviz.figures.layers(gcnviz.inspect(suspect, graph))

# %% [markdown]
# ## 3. A control
#
# A symptom is not a cause. To test whether the hops are to blame, take them away and **change
# nothing else**. If the network then learns, it was the hops.
#
# `experiment.change(...)` gives a copy with other settings. Among those are `depth`, `epochs`,
# `learning_rate`, and `propagating`, which is the number of layers that are given the edges. The
# later ones get only self-loops. Return the control that has two hops.


# %%
def control(experiment):
    """A gcnviz.Experiment -> another"""
    # solution
    return experiment.change(propagating=2)
    # end


check.control(control)


# %%
def run_controls():
    for name, run in runs.items():
        few = gcnviz.train(control(run.experiment)).score("validation")
        print(f"{name}: {run.score('validation'):.0%} with all its hops, and {few:.0%} with two")


check.control(control) and run_controls()

# %% [markdown]
# ## 4. The diagnosis
#
# Set `causes` to a dictionary that gives each of `"A"`, `"B"` and `"C"` its cause from the table
# above. The check tests each claim on that network, and tells you of any evidence against it.

# %%
# solution
causes = {"A": "dead-units", "B": "vanishing", "C": "over-smoothed"}
# end
check.diagnosis(causes, runs)

# %% [markdown]
# ## 5. Cure A
#
# Find what in `network_a` causes its fault, and change as little as you can. You may use `Network`,
# or write classes of your own in which each graph layer is a module that is given `edge_index`.
#
# A cure keeps all `depth` layers, and each must still use the edges. The check trains it. It
# passes with three quarters of the score of gcnviz's own two layers.


# %%
def cured_a(features, classes, depth):
    # solution
    # A bias of −1 pushes the ReLUs' inputs below zero, where they have no gradient to return by.
    return Network(features, classes, depth, nn.init.xavier_uniform_, 0, torch.relu)
    # end


check.cure(cured_a, "A")

# %% [markdown]
# ## 6. Cure B
#
# If the entries of $W$ are random, with a standard deviation of $s$, then a layer with $n$ inputs
# multiplies the size of its signal by about $s \sqrt n$. What is that factor in `network_b`, and
# what is left after all its layers? Choose a better start.


# %%
def cured_b(features, classes, depth):
    # solution
    # The factor was 0.01 × √32, or about 0.06. This start makes it 1.
    return Network(features, classes, depth, lambda W: W.normal_(std=len(W) ** -0.5), 0, torch.tanh)
    # end


check.cure(cured_b, "B")

# %% [markdown]
# ## 7. Cure C
#
# First try what cured A and B. Then think about what the hops do: they leave what all nodes share,
# and shrink their differences. So have each layer take away what is shared, and bring what is left
# back to a usable size. `activation` can be any function of the whole (nodes, units) matrix.


# %%
def cured_c(features, classes, depth):
    # solution
    def activation(z):
        """PairNorm (Zhao and Akoglu 2020), and then the ELU."""
        z = z - z.mean(dim=0)
        return nn.functional.elu(z / z.square().sum(dim=1).mean().sqrt())

    return Network(features, classes, depth, nn.init.eye_, 0, activation)
    # end


check.cure(cured_c, "C")

# %% [markdown]
# ## A closing question
#
# A paper shows that a deep network scores badly, that its spread falls from layer to layer, and
# that its authors' new layer restores the score. It concludes that the new layer cures
# over-smoothing. Which of A, B and C could that network have been? Which run would you ask for?
#
# solution
# **Answer.** Any of them. All three score badly and lose their spread, and one change can cure
# more than one fault. Ask for the control: the failing network with all its layers and only two
# hops. If that fails too, as A and B do, then there is a fault that the hops do not explain.
# end
