"""The declared functions, each by a right version, and the conventions that they allow."""
