"""Plumbing that every part shares: text in, and files, figures and terminal output out."""
