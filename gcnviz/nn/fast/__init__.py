"""CPU kernels, and the shortcuts that are made of them. They change the speed and nothing else."""
