"""Named entity extraction by grammars (section II.B of Begeja et al.).

`srgs` parses a grammar, `network` links all of a rule set's grammars, `automaton` runs them,
`extractor` chooses among the matches, and `values` gives each its canonical form.
"""
