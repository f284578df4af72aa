"""Electromagnetic induction: sensors, dipole targets, noise and inversion.

x and y are horizontal, with the sensor's centre at the origin; z is up, and zero at the ground.
"""
