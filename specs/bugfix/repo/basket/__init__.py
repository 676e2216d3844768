"""Prices for a small shop, in whole cents."""
