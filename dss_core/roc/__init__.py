"""ROC statistics. Lists run from most to least TOI-like throughout."""
