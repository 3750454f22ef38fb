"""Stations, and the router that picks one."""
