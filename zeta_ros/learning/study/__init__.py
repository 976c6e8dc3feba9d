"""The controlled comparisons: generate, pretrain, post-train, evaluate, report."""
