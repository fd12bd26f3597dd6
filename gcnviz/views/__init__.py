"""Pictures of graphs and runs, and the browser player that draws them."""
