"""Labellers' queues, their agreement, and settling."""
