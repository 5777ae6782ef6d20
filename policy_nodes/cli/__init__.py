"""Commands that start and operate a stack."""
