"""Who is calling and what they may do: the checks that every request passes."""
