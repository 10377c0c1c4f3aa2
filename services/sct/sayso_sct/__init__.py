"""Semantic Classification Trees and the robust matcher of Kuhn and De Mori."""
