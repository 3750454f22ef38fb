"""Recall and store lessons through Agent Memory Bridge, a local MCP server."""

from ambu.bridges.amb.bridge import MemoryBridge
from ambu.bridges.amb.notes import Lesson
from ambu.bridges.amb.server import Server, find_server

__all__ = ["Lesson", "MemoryBridge", "Server", "find_server"]
