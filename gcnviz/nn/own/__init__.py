"""A user's own torch module: following it layer by layer, and training it like a built-in one."""
