"""Figures. Each function draws one result on a matplotlib axis, and computes nothing."""
