"""Graph signal processing: Laplacians, spectra, the Fourier transform and filters."""
