"""Writeups that stay alive: figures that need no Python, and notebooks as web pages."""
