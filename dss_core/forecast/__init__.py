"""Forecasting classification, its depth and its cost, and checking the forecast by simulation."""
