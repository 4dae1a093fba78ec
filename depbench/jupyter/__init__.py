"""Notebook panels and magics."""
