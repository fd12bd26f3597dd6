"""`gcnviz.inspect`: measures and symptoms of a model that its user has trained."""
