"""Rules, models, the training loop, and the kernels beneath them."""
