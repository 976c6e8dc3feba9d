"""Domain randomisation, for pretraining alone."""
