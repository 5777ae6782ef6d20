"""Imitating reference motions with unknown payloads."""
