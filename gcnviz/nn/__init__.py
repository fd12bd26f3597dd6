"""The network and its training, as a student reads them. Start at layers.py, then stacks.py."""
